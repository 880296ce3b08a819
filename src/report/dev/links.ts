// Pointing at a token shows its template line and request field, and the reverse.
import { closest, element } from "./dom.ts";
import type { Editor } from "./editor.ts";

declare global {
  /** Sent by the report's script, which moves the cursor over tokens. */
  interface DocumentEventMap {
    "token-inspected": CustomEvent<HTMLElement | null>;
    "token-chosen": CustomEvent<HTMLElement>;
  }
}

const within = (pane: string, selector: string): HTMLElement[] => [
  ...element(pane).querySelectorAll<HTMLElement>(selector),
];
const fields = (pane = "turns"): HTMLElement[] => within(pane, "[data-field]");

/** `messages[0].content` holds `messages[0].content[1].text`. */
function holds({ dataset: { field: outer } }: HTMLElement, { dataset: { field: inner } }: HTMLElement): boolean {
  return (
    outer !== undefined &&
    inner !== undefined &&
    inner.startsWith(outer) &&
    /^(?:$|[.[])/.test(inner.slice(outer.length))
  );
}

/** Marks some of a pane's items, and scrolls the pane alone to the first, unless one is in view. */
function highlight(pane: string, linked: readonly HTMLElement[]): void {
  for (const item of within(pane, ".linked")) item.classList.remove("linked");
  for (const item of linked) item.classList.add("linked");
  const [first] = linked;
  if (!first) return;
  const view = element(pane).getBoundingClientRect();
  const isInView = (item: Element | null): boolean => {
    const box = item?.getBoundingClientRect();
    return box !== undefined && box.bottom > view.top && box.top < view.bottom - 10;
  };
  // A block is asked first, since asking a token in one that is out of view makes the browser lay that out.
  if (linked.some((item) => isInView(item.parentElement) && isInView(item))) return;
  element(pane).scrollTop += first.getBoundingClientRect().top - view.top - view.height / 3;
}

let pointedLine: number | undefined;

/** With no argument, marks the same line's tokens in a prompt that was drawn anew. */
export function showTokensOfLine(line = pointedLine): void {
  // The lines of another template of the model are not the editor's.
  const isOwn = element("prompt").dataset["own"] === "true";
  highlight("prompt", isOwn && line !== undefined ? within("prompt", `[data-line="${line}"]`) : []);
}

export function pointAtLine(line: number | undefined): void {
  if (line === pointedLine) return;
  pointedLine = line;
  showTokensOfLine();
}

function pointAtField(field: HTMLElement | undefined): void {
  pointedLine = undefined;
  highlight("turns", field ? [field] : []);
  highlight("prompt", field ? fields("prompt").filter((token) => holds(field, token)) : []);
}

export function linkPanes(editor: Editor): void {
  const lineOf = (token: HTMLElement | null): number | undefined =>
    token?.closest('#prompt[data-own="true"]') ? Number(token.dataset["line"]) : undefined;
  document.addEventListener("token-inspected", ({ detail: token }) => {
    // The editor moves the focus during an update of its own, in which it takes no other.
    queueMicrotask(() => editor.point(lineOf(token)));
    highlight("turns", token?.closest("#prompt") ? fields().filter((field) => holds(field, token)) : []);
  });
  document.addEventListener("token-chosen", ({ detail: token }) => {
    const line = lineOf(token);
    if (line !== undefined) editor.goTo(line);
  });
  document.addEventListener("click", (event) => {
    const line = closest(event, "button[data-edit]")?.dataset["edit"];
    if (line !== undefined) editor.goTo(Number(line));
  });

  const turns = element("turns");
  turns.addEventListener("mouseover", (event) => pointAtField(closest(event, "[data-field]")));
  turns.addEventListener("mouseleave", () => pointAtField(undefined));
  turns.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const all = fields();
    const index = all.findIndex((field) => field.classList.contains("linked"));
    const next = all[index + step] ?? all[Math.max(index, 0)];
    pointAtField(next);
    next?.scrollIntoView({ block: "nearest" });
  });
}
