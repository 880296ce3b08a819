// The repairs of `fix`, offered one by one and together.
import { unpacked } from "../../gate/dev/protocol.ts";
import type { MadeRepair } from "../../repair/mend.ts";
import { patchView } from "../html/compare.ts";
import { markup, type Content } from "../html/markup.ts";
import { badge, sentence } from "../html/parts.ts";
import { call } from "./calls.ts";
import { closest, element, show, showFailure } from "./dom.ts";
import type { Editor } from "./editor.ts";
import { tryButton } from "./prompt.ts";

export interface RepairsPane {
  /** Looks for the repairs of the editor's text, which takes seconds. */
  offer(): Promise<void>;
  withdraw(): void;
}

interface Offer {
  readonly from: string;
  readonly made: readonly MadeRepair[];
  /** What each button makes of the template, once that is proved and shown. The key is a repair's id, or `ALL`. */
  readonly results: Map<string, string>;
}

const ALL = "";

const stepsOf = ({ made }: Offer, id: string): MadeRepair[] => made.filter((each) => each.id === id);
const editedLines = (steps: readonly MadeRepair[]): string =>
  steps.flatMap(({ diff }) => diff.match(/^[-+].*/gm) ?? []).join("\n");

export function repairsPane(editor: Editor): RepairsPane {
  let offered: Offer | undefined;

  /** A diff in the list may rest on those above it. So it is proved again, and shown again if it comes out otherwise. */
  const proveAlone = async (offer: Offer, id: string): Promise<boolean> => {
    const [diffs, remark] = [element(`diffs-${id}`), element(`remark-${id}`)];
    show(remark, "Proving it without the others…");
    const { made, text } = unpacked(await call("repairs", { text: offer.from, only: id }));
    if (made.length > 0) offer.results.set(id, text);
    if (editedLines(made) === editedLines(stepsOf(offer, id))) return true;
    if (made.length > 0) show(diffs, diffsView(made));
    show(remark, made.length > 0 ? "Alone, it takes this edit. Apply again to make it." : "It needs those above it.");
    return false;
  };
  const apply = async (offer: Offer, id: string): Promise<void> => {
    const text = (offer.results.has(id) || (await proveAlone(offer, id))) && offer.results.get(id);
    if (!text || offer !== offered) return;
    // The button is about to go.
    element("repairs-tab").focus();
    editor.replace(text);
  };
  element("repairs").addEventListener("click", (event) => {
    const id = closest(event, "[data-apply]")?.dataset["apply"];
    if (offered && id !== undefined) apply(offered, id).catch(showFailure("repairs"));
  });

  return {
    async offer() {
      const { text: from } = editor;
      const { made, text } = unpacked(await call("repairs", { text: from }));
      if (from !== editor.text) return;
      const ids = [...new Set(made.map(({ id }) => id))];
      const offer = { from, made, results: new Map([ALL, ...(ids.length === 1 ? ids : [])].map((id) => [id, text])) };
      offered = offer;
      const all = ids.length > 1 && markup`<button data-apply="${ALL}">Apply all</button> `;
      show("repairs-count", badge("note", String(ids.length)));
      show("repairs", [
        ids.length === 0
          ? markup`<p>No repair of <code>chatgate fix</code> can be proved for this template and the purposes of <code>--for</code>.</p>`
          : markup`<p>${all}<span class="muted">A repair changes only the editor, and Undo takes it back.</span></p>`,
        ids.map((id) => repairView(stepsOf(offer, id))),
      ]);
    },
    withdraw() {
      offered = undefined;
      show("repairs-count", undefined);
      show("repairs", undefined);
    },
  };
}

const diffsView = (steps: readonly MadeRepair[]): Content => steps.map(({ diff }) => patchView(diff));

/** `steps` are the edits of one repair. */
function repairView(steps: readonly MadeRepair[]): Content {
  const [first] = steps;
  if (!first) return undefined;
  const { id, summary, example } = first;
  const warning = steps.some((step) => step.changesPrompts) && badge("warning", "changes ordinary prompts too");
  const rules = [...new Set(steps.flatMap((step) => step.rules))].join(" · ");
  return markup`<article class="problem">
<div class="row"><p class="title">${sentence(summary)}</p><button data-apply="${id}">Apply</button></div>
<p class="muted">${rules} ${warning} ${tryButton(example?.request)}</p>
<p id="remark-${id}" class="title" aria-live="polite"></p><div id="diffs-${id}">${diffsView(steps)}</div></article>`;
}
