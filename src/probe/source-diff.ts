import { normalizeNewlines } from "../jinja/position.ts";
import { structuredPatch } from "diff";

const MAX_EDITS = 2000;

/** Lines of the new text (from 1) that stand where `removed` stood. Each keeps its line feed. */
export interface Edit {
  readonly line: number;
  readonly added: readonly string[];
  readonly removed: readonly string[];
}

export const linesOf = (text: string): string[] => normalizeNewlines(text).match(/[^\n]*\n|[^\n]+/g) ?? [];

function hunksOf(before: string, after: string, context: number) {
  const [old, current] = [normalizeNewlines(before), normalizeNewlines(after)];
  return structuredPatch("", "", old, current, "", "", { context, maxEditLength: MAX_EDITS })?.hunks;
}

export function sourceDiff(before: string, after: string, [oldName, newName]: readonly [string, string]): string {
  const body = hunksOf(before, after, 2)?.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]) ?? [`(more than ${MAX_EDITS} lines differ)`];
  return [`--- ${oldName}`, `+++ ${newName}`, ...(body.length > 0 ? body : ["(only line endings differ)"])].join("\n");
}

/** The smallest edits that turn one text into the other: lines changed in place count one by one. */
export function sourceEdits(before: string, after: string): Edit[] {
  const [old, current] = [linesOf(before), linesOf(after)];
  return (hunksOf(before, after, 0) ?? []).flatMap(({ oldStart, oldLines, newStart, newLines }) => {
    const removed = old.slice(oldStart - 1, oldStart - 1 + oldLines);
    const added = current.slice(newStart - 1, newStart - 1 + newLines);
    if (oldLines !== newLines) return [{ line: newStart, added, removed }];
    return added.map((text, index) => ({
      line: newStart + index,
      added: [text],
      removed: removed.slice(index, index + 1),
    }));
  });
}
