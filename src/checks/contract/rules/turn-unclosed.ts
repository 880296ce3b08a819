import { quote } from "../../../jinja/visible.ts";
import { atomsOf, markersOf } from "../../../conversation/markers.ts";
import { printedAt, type Rule } from "../rule.ts";
import { excerpt } from "../wording.ts";

const ENDS_WITH_MARKER = /[>\]〉]\s*$/;

function atomBefore(sign: string | undefined, text: string): string | undefined {
  const atoms = atomsOf(text);
  return atoms[atoms.indexOf(sign ?? "") - 1];
}

/** Applies to formats in which every turn starts with the same marker, and ends with another. */
export const turnUnclosed: Rule = {
  id: "turn-unclosed",
  severity: "medium",
  repair: "Print the end-of-turn marker on every path through the turn.",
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
    const message = `a turn starts before the last is closed with ${quote(closer)}: ${excerpt(rendering, unclosed)}`;
    return [{ message, key: "", site: printedAt(rendering, unclosed - 1) }];
  },
};
