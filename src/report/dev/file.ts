// The editor's text and the file's: saving, and following what another editor writes.
import type { Opening } from "../../gate/dev/protocol.ts";
import { sourceDiff } from "../../probe/source-diff.ts";
import { patchView } from "../html/compare.ts";
import { markup } from "../html/markup.ts";
import { call, coalesced } from "./calls.ts";
import { closest, element, show, showFailure } from "./dom.ts";
import type { Editor } from "./editor.ts";
import { merge } from "../../gate/dev/merge.ts";

const LOOK_MS = 400;

/** Gives the function to call after an edit. */
export function fileBar(editor: Editor, { text: opened, canSave }: Opening): () => void {
  /** The stored text that the editor's started from, and the one that is stored now. */
  let [base, stored] = [opened, opened];
  let wantsSave = false;

  const showState = (): void => {
    const isEdited = editor.text !== base;
    show("state", canSave ? (isEdited ? "Not saved" : "Saved") : "This source cannot be changed in place");
    element("save").classList.toggle("due", isEdited);
    const both = stored !== base && merge(base, editor.text, stored) !== undefined;
    show(
      "conflict",
      stored !== base &&
        markup`<div class="problem warning"><p>Another program changed the file, so your edits cannot be saved over it.</p>
<div class="edit" tabindex="0" role="group" aria-label="The other edit">${patchView(sourceDiff(base, stored, ["as you had it", "on disk"]))}</div>
<p>${both && markup`<button data-take="both">Keep both edits</button> `}<button data-take="file">Load the file</button> <span class="muted">Undo brings your text back.</span></p></div>`,
    );
  };
  const take = (text: string): void => {
    base = stored;
    editor.replace(text);
    showState();
  };

  // One queue for both, so that a look from before a save is not taken for another editor's work.
  const sync = coalesced(async () => {
    if (wantsSave) {
      wantsSave = false;
      const { text } = editor;
      const answer = await call("save", { text, base }).catch(showFailure("save-failure"));
      if (answer) show("save-failure", undefined);
      if (answer?.saved) base = text;
    }
    ({ text: stored } = await call("stored", {}));
    show("file-failure", undefined);
    if (stored !== base && [base, stored].includes(editor.text)) take(stored);
    showState();
  }, showFailure("file-failure"));

  const save = (): void => {
    if (!canSave) return download(editor.text);
    wantsSave = true;
    sync();
  };
  element("save").textContent = canSave ? "Save" : "Download";
  element("save").addEventListener("click", save);
  document.addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save();
  });
  element("conflict").addEventListener("click", (event) => {
    const choice = closest(event, "[data-take]")?.dataset["take"];
    if (choice) take((choice === "both" ? merge(base, editor.text, stored) : undefined) ?? stored);
  });
  addEventListener("beforeunload", (event) => {
    if (editor.text !== base) event.preventDefault();
  });
  setInterval(sync, LOOK_MS);
  return showState;
}

function download(text: string): void {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: "chat_template.jinja" }).click();
}
