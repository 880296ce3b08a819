import { quote } from "../../../jinja/visible.ts";
import { markersOf } from "../../profile/atoms.ts";
import { printedAt, type Rule } from "../rule.ts";
import { excerpt } from "../wording.ts";

/** Applies to formats in which every turn starts with the same marker, and ends with another. */
export const turnUnclosed: Rule = {
  id: "turn-unclosed",
  severity: "medium",
  repair: "Print the end-of-turn marker on every path through the turn.",
  inPrompt(rendering, { turns }) {
    if (!turns) return [];
    const [afterUser, afterReply] = [markersOf(turns.beforeReply), markersOf(turns.beforeUser)];
    const before = markersOf(turns.dialogue.text.slice(0, turns.dialogue.messageRange(0)?.start));
    const opener = afterUser.find(
      (marker, index) =>
        (index > 0 || afterReply[0] !== marker) && afterReply.includes(marker) && before.includes(marker),
    );
    const closer = [afterUser[0], afterReply[0]].find((marker) => marker !== opener);
    if (opener === undefined || closer === undefined) return [];
    const unclosed = rendering
      .ownOffsets(opener)
      .slice(1)
      .find((offset) => !/[>\]〉]\s*$/.test(rendering.text.slice(Math.max(0, offset - 40), offset)));
    if (unclosed === undefined) return [];
    const message = `a turn starts before the last is closed with ${quote(closer)}: ${excerpt(rendering, unclosed)}`;
    return [{ message, key: "", site: printedAt(rendering, unclosed - 1) }];
  },
};
