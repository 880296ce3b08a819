// The repairs of `fix`. Proving them takes seconds, so they are looked for only while their part is open.
import type { MadeRepair } from "../../repair/mend.ts";
import { patchView } from "../html/compare.ts";
import { markup, type Markup } from "../html/markup.ts";
import { sentence } from "../html/parts.ts";
import { counted } from "../wording.ts";
import { call } from "./calls.ts";
import { closest, element, show, showFailure } from "./dom.ts";
import type { Editor } from "./editor.ts";

/** Gives the function that brings the offer up to date. */
export function repairsPane(editor: Editor): () => Promise<void> {
  const part = element<HTMLDetailsElement>("repairs-part");
  let offer: { readonly from: string; readonly to: string } | undefined;

  const refresh = async (): Promise<void> => {
    const { text } = editor;
    if (offer?.from === text) return;
    offer = undefined;
    show("repairs", undefined);
    show("repairs-count", part.open ? "looking" : "open to look for them");
    if (!part.open) return;
    const { made, text: to } = await call("repairs", { text });
    if (text !== editor.text) return;
    offer = { from: text, to };
    show("repairs-count", made.length === 0 ? "none that can be proved" : counted(made.length, "repair"));
    const apply = markup`<p><button id="apply">Apply to the editor</button> <span class="muted">Nothing is saved, and Undo takes them back.</span></p>`;
    show("repairs", [to !== text && apply, made.map(repairView)]);
  };
  const guarded = (): Promise<void> =>
    refresh().catch((error: unknown) => {
      show("repairs-count", "not looked for");
      showFailure("repairs")(error);
    });

  part.addEventListener("toggle", () => void guarded());
  part.addEventListener("click", (event) => {
    if (!closest(event, "#apply") || offer?.from !== editor.text) return;
    editor.replace(offer.to);
    // The button is about to go.
    part.querySelector("summary")?.focus();
  });
  return guarded;
}

function repairView({ summary, rules, diff, changesPrompts }: MadeRepair): Markup {
  const facts = [...rules, ...(changesPrompts ? ["changes ordinary prompts too"] : [])].join(" · ");
  return markup`<article class="problem"><p class="title">${sentence(summary)}</p><p class="muted">${facts}</p>${patchView(diff)}</article>`;
}
