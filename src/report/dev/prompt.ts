// The conversation and its prompt, which follow each keystroke.
import { stringifyJson } from "../../chat/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { unpacked, type ListedCase, type Opening, type Preview } from "../../gate/dev/protocol.ts";
import type { ShownPrompt } from "../../gate/report.ts";
import { visibleJson } from "../../jinja/visible.ts";
import { markup, type Content } from "../html/markup.ts";
import { conversationView } from "../html/request.ts";
import { changedPieces, tokenLegend, unitOf } from "../html/tokens.ts";
import { counted } from "../wording.ts";
import { call, coalesced } from "./calls.ts";
import { closest, element, show, showFailure } from "./dom.ts";
import type { Editor } from "./editor.ts";
import { showTokens } from "./tokens.ts";

/** Puts a request beside the editor, where its prompt follows the edits. */
export function tryButton(request: ChatRequest | undefined): Content {
  const json = request && visibleJson(stringifyJson(request, 2));
  return json && markup`<button class="link" data-try="${json}">Try its conversation</button>`;
}

/** Gives the function that brings the prompt up to date. */
export function promptPane(editor: Editor, opening: Opening, casesChanged: () => void): () => void {
  const [choice, pasted] = [element<HTMLSelectElement>("case"), element<HTMLTextAreaElement>("conversation")];
  let cases: readonly ListedCase[] = [];
  let rendered: string | undefined;
  /** The conversation as it was last read, with its prompt before any edit. */
  let opened: (Preview & { readonly conversation: string }) | undefined;

  const refresh = coalesced(async () => {
    const question = { text: editor.text, conversation: pasted.value };
    const { conversation } = question;
    if (opened?.conversation !== conversation) {
      opened = { ...(await call("preview", { text: opening.original, conversation })), conversation };
      showRequest(opened);
    }
    const isEdited = question.text !== opening.original;
    const preview = isEdited ? await call("preview", question) : opened;
    // Another conversation's prompt would mislead; the same one's helps to mend the template.
    if (preview.prompt || (preview.request && rendered !== conversation)) {
      showPrompt(preview.prompt, isEdited ? (opened.prompt ?? { pieces: [] }) : undefined, opening.label);
      rendered = preview.prompt && conversation;
    }
    showStanding(preview, rendered !== undefined, opening.label);
    const { range, message = "" } = preview.failure ?? {};
    if (question.text === editor.text)
      editor.mark("failure", range ? [{ from: range.start, to: range.end, severity: "error", message }] : []);
  }, showFailure("failure"));

  const list = (all: readonly ListedCase[], chosen: string | undefined): void => {
    cases = all;
    const group = (label: string, isOwn: boolean) => {
      const options = all
        .filter((each) => each.isOwn === isOwn)
        .map(({ name }) => markup`<option value="${name}">${name}</option>`);
      return options.length > 0 && markup`<optgroup label="${label}">${options}</optgroup>`;
    };
    show("case", [markup`<option value="">pasted or edited</option>`, group("Yours", true), group("Built in", false)]);
    choice.value = chosen ?? "";
  };
  const choose = (): void => {
    const chosen = cases.find(({ name }) => name === choice.value);
    if (chosen) pasted.value = chosen.conversation;
    else element<HTMLDetailsElement>("paste").open = true;
    refresh();
  };
  choice.addEventListener("change", choose);
  pasted.addEventListener("input", () => {
    choice.value = "";
    refresh();
  });
  element("results").addEventListener("click", (event) => {
    const conversation = closest(event, "[data-try]")?.dataset["try"];
    if (conversation === undefined) return;
    [choice.value, pasted.value] = ["", conversation];
    element("request").scrollIntoView({ block: "nearest" });
    refresh();
  });
  element("save-case").addEventListener("submit", (event) => {
    event.preventDefault();
    const name = element<HTMLInputElement>("case-name").value.trim();
    call("saveCase", { name, conversation: pasted.value }).then((saved) => {
      list(saved.cases, name);
      show("case-saved", markup`<p>Wrote <code>${saved.file}</code>.</p>`);
      casesChanged();
    }, showFailure("case-saved"));
  });

  show("legend", tokenLegend(true));
  list(opening.cases, opening.cases[0]?.name);
  choose();
  return refresh;
}

function showPrompt(prompt: ShownPrompt | undefined, before: ShownPrompt | undefined, label: string): void {
  const { pieces = [], template } = prompt ?? {};
  const changed = before && changedPieces({ old: before.pieces, new: pieces });
  const count = (flags: readonly boolean[]): number => flags.filter(Boolean).length;
  const change =
    changed &&
    (count(changed.new) + count(changed.old) === 0
      ? ", as before the edit"
      : `, ${count(changed.new)} new and ${count(changed.old)} gone`);
  show("size", prompt && [counted(pieces.length, unitOf(pieces)), change]);
  element("prompt").dataset["own"] = String(template === label);
  showTokens(pieces, changed?.new);
}

function showRequest({ request, remark }: Preview): void {
  const note = remark !== undefined && markup`<p class="muted">${remark}</p>`;
  if (request) show("turns", [note, conversationView(unpacked(request))]);
}

function showStanding({ request, prompt, failure }: Preview, hasPrompt: boolean, label: string): void {
  element("prompt").classList.toggle("stale", failure !== undefined);
  const line =
    failure?.line !== undefined &&
    markup`<button class="link" data-edit="${failure.line}">Line ${failure.line}</button>: `;
  const kept = hasPrompt && markup` <span class="muted">This is the last good prompt.</span>`;
  show("failure", [
    failure &&
      markup`<p class="problem blocking">${line}${!request && "The conversation: "}${failure.message}${kept}</p>`,
    prompt &&
      prompt.template !== label &&
      markup`<p class="problem warning">This conversation goes to the template <code>${prompt.template}</code>, not to the one in the editor. Start with <code>--edit ${prompt.template}</code> to edit that.</p>`,
  ]);
}
