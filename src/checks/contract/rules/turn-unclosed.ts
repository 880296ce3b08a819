import { quote } from "../../../jinja/visible.ts";
import { atomsOf, markersOf } from "../../../conversation/markers.ts";
import { printedAt } from "../../../probe/blame.ts";
import { excerpt, showing } from "../wording.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";
import { chatml, SOUND } from "../../example.ts";

const ENDS_WITH_MARKER = /[>\]〉]\s*$/;

function atomBefore(sign: string | undefined, text: string): string | undefined {
  const atoms = atomsOf(text);
  return atoms[atoms.indexOf(sign ?? "") - 1];
}

/** Applies to formats in which every turn starts with the same marker, and ends with another. */
export const turnUnclosed = defineRule<ContractSearch>({
  check: "contract",
  id: "turn-unclosed",
  severity: "medium",
  since: 1,
  finds: "A turn that starts before the last one has ended.",
  why: "The model reads two speakers as one.",
  repair: "Print the end-of-turn marker on every path through the turn.",
  faulty: {
    template: chatml({
      turn: "<|im_start|>{{ m.role }}\n{{ m.content }}{% if m.role != 'system' %}<|im_end|>{% endif %}",
    }),
  },
  sound: SOUND,
  inPrompt(rendering, { turns }) {
    if (!turns) return [];
    const opener = atomBefore(turns.assistantSign, turns.beforeReply);
    if (opener === undefined || opener !== atomBefore(turns.userSign, turns.beforeUser)) return [];
    const markers = [turns.beforeReply, turns.beforeUser].map(markersOf);
    const closer = markers.map((each) => each[each.indexOf(opener) - 1]).find(Boolean);
    if (closer === undefined) return [];
    const unclosed = rendering
      .ownOffsets(opener)
      .slice(1)
      .find((offset) => !ENDS_WITH_MARKER.test(rendering.text.slice(Math.max(0, offset - 40), offset)));
    if (unclosed === undefined) return [];
    const wording = showing(
      `a turn starts before the last is closed with ${quote(closer)}`,
      excerpt(rendering, unclosed),
    );
    const isPreamble = rendering.fields.every(
      (field) =>
        field.role === "system" ||
        field.role === "developer" ||
        (rendering.rangeOf(field)?.start ?? unclosed) >= unclosed,
    );
    return [{ ...wording, mayBeMeant: isPreamble, key: "", site: printedAt(rendering, unclosed - 1) }];
  },
});
