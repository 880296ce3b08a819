import type { Trace } from "../jinja/trace.ts";
import type { Token } from "./tokenizer/tokenizer.ts";

/** 1 for each token that transformers counts as the assistant's, its quirks included. */
export function assistantMask({ text, generations }: Trace, tokens: readonly Token[]): number[] {
  const tokenAt = tokenIndexByCodePoint(text, tokens);
  const mask = tokens.map(() => 0);
  for (const { start, end } of generations) {
    const first = tokenAt[start];
    if (first === undefined) break;
    // Python takes index 0 for "no token" as well, and then marks everything that follows.
    const last = tokenAt[end - 1] || tokens.length - 1;
    mask.fill(1, first, last + 1);
  }
  return mask;
}

/** As transformers 5.27.1 counts: each token that overlaps a `generation` block. */
export function overlapMask({ text, generations }: Trace, tokens: readonly Token[]): number[] {
  const offsets = [0];
  for (const character of text) offsets.push((offsets.at(-1) ?? 0) + character.length);
  const spans = generations.map(({ start, end }) => ({
    start: offsets[start] ?? text.length,
    end: offsets[end] ?? text.length,
  }));
  let next = 0;
  return tokens.map(({ start, end }) => {
    while (start >= (spans[next]?.end ?? Infinity)) next++;
    return Number(end > (spans[next]?.start ?? Infinity));
  });
}

/** The first token that holds each character. Some, such as trimmed spaces, belong to none. */
function tokenIndexByCodePoint(text: string, tokens: readonly Token[]): (number | undefined)[] {
  const byOffset = Array.from<number | undefined>({ length: text.length });
  for (const [index, { start, end }] of tokens.entries()) {
    for (let offset = start; offset < end; offset++) byOffset[offset] ??= index;
  }
  let offset = 0;
  return Array.from(text, (character) => {
    offset += character.length;
    return byOffset[offset - character.length];
  });
}
