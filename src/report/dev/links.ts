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

const tokens = (): HTMLElement[] => [...element("prompt").querySelectorAll<HTMLElement>(".token")];
const fields = (): HTMLElement[] => [...element("turns").querySelectorAll<HTMLElement>("[data-field]")];

/** `messages[0].content` holds `messages[0].content[1].text`. */
function holds({ dataset: { field: outer } }: HTMLElement, { dataset: { field: inner } }: HTMLElement): boolean {
  return (
    outer !== undefined &&
    inner !== undefined &&
    inner.startsWith(outer) &&
    /^(?:$|[.[])/.test(inner.slice(outer.length))
  );
}

/** Marks some of a pane's items, and scrolls the pane alone to the first. */
function highlight(
  pane: string,
  all: readonly HTMLElement[],
  isLinked: (item: HTMLElement) => boolean,
  scroll = true,
): void {
  const [first] = all.filter((item) => item.classList.toggle("linked", isLinked(item)));
  if (!first || !scroll) return;
  const [box, view] = [first.getBoundingClientRect(), element(pane).getBoundingClientRect()];
  if (box.bottom < view.top || box.top > view.bottom - 20)
    element(pane).scrollTop += box.top - view.top - view.height / 3;
}

let pointedLine: number | undefined;

/** With no argument, marks the same line's tokens in a prompt that was drawn anew. */
export function showTokensOfLine(line = pointedLine): void {
  // The lines of another template of the model are not the editor's.
  const isOwn = element("prompt").dataset["own"] === "true";
  highlight("prompt", tokens(), (token) => isOwn && token.dataset["line"] === String(line));
}

export function pointAtLine(line: number | undefined): void {
  if (line === pointedLine) return;
  pointedLine = line;
  showTokensOfLine();
}

function pointAtField(field: HTMLElement | undefined): void {
  pointedLine = undefined;
  highlight("turns", fields(), (each) => each === field, false);
  highlight("prompt", tokens(), (token) => field !== undefined && holds(field, token));
}

export function linkPanes(editor: Editor): void {
  const lineOf = (token: HTMLElement | null): number | undefined =>
    token?.closest('#prompt[data-own="true"]') ? Number(token.dataset["line"]) : undefined;
  document.addEventListener("token-inspected", ({ detail: token }) => {
    editor.point(lineOf(token));
    highlight("turns", fields(), (field) => !!token?.closest("#prompt") && holds(field, token));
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
