import { attempt } from "../../chat/attempt.ts";
import { clockOf } from "../../conversation/clock.ts";
import { describeTextDifference } from "../../probe/difference.ts";
import { linesOf, sourceEdits } from "../../probe/source-diff.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { TemplateCopy } from "../../model/model.ts";
import type { Change } from "../diff-report.ts";
import { editCause, type CausedDifference } from "./prompts.ts";
import { undoneEdits } from "../../probe/edit-blame.ts";
import { diffWordsWithSpace } from "diff";

const MOST_CONVERSATIONS_TRIED = 200;
const MOST_CHANGED_WORDS = 300;

function distance(before: string, after: string): number {
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_CHANGED_WORDS });
  return parts?.reduce((sum, part) => sum + (part.added || part.removed ? part.value.length : 0), 0) ?? Infinity;
}

/**
 * A conversation is blamed on its first difference, so an edit that moves every prompt would hide a later one. This
 * finds, for each edit not yet blamed, a conversation that undoing it alone brings closer to the old prompt.
 */
export function maskedDifferences(
  model: LoadedModel,
  copies: Change<TemplateCopy>,
  found: readonly CausedDifference[],
): CausedDifference[] {
  const own = found.filter(({ template }) => template === copies.new.label);
  const tried = own.map(({ difference }) => difference).slice(0, MOST_CONVERSATIONS_TRIED);
  const lines = linesOf(copies.new.text);
  const edits = sourceEdits(copies.old.text, copies.new.text).filter(
    ({ line, added }) =>
      !own.some(({ line: blamed = 0 }) => line <= blamed && blamed < line + Math.max(1, added.length)),
  );
  return undoneEdits(copies.new, edits).flatMap(({ edit: { line }, copy }): CausedDifference[] => {
    const without = model.using(copy);
    for (const difference of tried) {
      const [before, after] = [difference.prompt.old.text, difference.prompt.new.text];
      const undone = attempt(() => without.render(difference.request, { now: clockOf(difference) }));
      if (before === undefined || after === undefined || "refusal" in undone || undone.value === after) continue;
      if (distance(before, undone.value) >= distance(before, after)) continue;
      const message = describeTextDifference(undone.value, after);
      return [
        {
          kind: "text",
          ...editCause(copies.new, Math.min(line, lines.length)),
          difference: { ...difference, message },
        },
      ];
    }
    return [];
  });
}
