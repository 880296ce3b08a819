import { linesOf, sourceEdits, type Edit } from "../../probe/source-diff.ts";

/** Both sides' edits of `base`. Undefined if they touch the same or neighbouring lines. */
export function merge(base: string, ours: string, theirs: string): string | undefined {
  const [own, other] = [placedEdits(base, ours), placedEdits(base, theirs)];
  // Past its limit, a comparison gives no edits.
  if ((own.length === 0 && ours !== base) || other.length === 0) return undefined;
  const endOf = ({ line, removed }: Edit): number => line + removed.length;
  if (own.some((a) => other.some((b) => a.line <= endOf(b) && b.line <= endOf(a)))) return undefined;
  const lines = linesOf(base);
  for (const { line, added, removed } of [...own, ...other].toSorted((a, b) => b.line - a.line))
    lines.splice(line - 1, removed.length, ...added);
  return lines.join("");
}

/** With the lines counted in `base`. */
function placedEdits(base: string, edited: string): Edit[] {
  let shift = 0;
  return sourceEdits(base, edited).map((edit) => {
    const line = edit.line - shift;
    shift += edit.added.length - edit.removed.length;
    return { ...edit, line };
  });
}
