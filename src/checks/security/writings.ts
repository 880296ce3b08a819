// What the template itself wrote into the prompts of a search.
import type { Range } from "../../jinja/syntax/ast.ts";
import { readingOf } from "../../explore/effect/reading.ts";
import type { Runner } from "../../explore/runner.ts";

export interface Writing {
  /** With `GAP` where something unknown is printed. */
  readonly text: string;
  readonly range: Range;
}

export interface PrintedWriting extends Writing {
  /** The places in the source that its characters come from. */
  readonly sources: readonly Range[];
  /** Without what the clock printed. */
  readonly undated: string;
}

/** From the renders: each distinct stretch that the template wrote, however it was put together. */
export function printedWritings({ runs }: Runner): PrintedWriting[] {
  const writings = new Map<string, PrintedWriting>();
  for (const { result } of runs) {
    if ("refusal" in result) continue;
    const { spans } = result.value;
    let at = 0;
    for (const { 0: text, index } of readingOf(result.value).own.matchAll(/[^\0]+/g)) {
      if (writings.has(text)) continue;
      while ((spans[at]?.end ?? Infinity) <= index) at++;
      const sources: Range[] = [];
      let range: Range | undefined;
      let undated = "";
      for (let span = spans[at]; span && span.start < index + text.length; span = spans[++at]) {
        if (span.origin.kind !== "input") sources.push(span.origin.range);
        const piece = result.value.text.slice(span.start, span.end);
        // A word that a loop repeats is no new word.
        const repeats = piece.length > 2 && undated.endsWith(piece);
        undated += span.origin.kind === "clock" ? " " : repeats ? ` ${piece}` : piece;
        if (piece.trim() !== "") range ??= span.site;
      }
      if (range) writings.set(text, { text, range, sources, undated });
    }
  }
  return [...writings.values()];
}
