import type { Case } from "../../conversation/case.ts";
import { HARD_ASCII, HARD_SCRIPTS, UNNORMALIZED } from "../../conversation/hard-text.ts";
import { missingPiece, type Token, type Tokenizer } from "../../model/tokenizer/tokenizer.ts";
import { firstDifference } from "../../probe/difference.ts";
import type { Change } from "../diff-report.ts";
import { awaitChange, mapChange } from "./change.ts";
import { rewritten } from "../../conversation/variations/text.ts";

const BATCH = 4000;
const TEXTS_PER_BATCH = 3;
const CASES_SHOWN = 3;

export const HARD_TEXTS = [...HARD_ASCII, ...HARD_SCRIPTS, ...UNNORMALIZED];

/** Where two tokenizers part on a text: the token of each, and the last that they share. */
export interface Mismatch extends Change<Token | undefined> {
  readonly shared: Token | undefined;
}

export async function firstMismatch(tokenizers: Change<Tokenizer>, text: string): Promise<Mismatch | undefined> {
  const tokens = await awaitChange(mapChange(tokenizers, (each) => each.tokenize(text)));
  const ids = mapChange(tokens, (each) => each.map(({ id }) => id));
  const index = firstDifference(ids.old, ids.new);
  return index === -1 ? undefined : { ...mapChange(tokens, (each) => each[index]), shared: tokens.old[index - 1] };
}

export async function differingOf(tokenizers: Change<Tokenizer>, texts: readonly string[]): Promise<string[]> {
  const mismatches = await Promise.all(texts.map((text) => firstMismatch(tokenizers, text)));
  return texts.filter((_, index) => mismatches[index]);
}

/**
 * Short texts that tell two tokenizers apart. One changed merge or added token moves no ordinary prompt, so after the
 * hard texts and each marker next to text, the pieces of both vocabularies are tried until there are `enough`.
 */
export async function differingTexts(tokenizers: Change<Tokenizer>, enough = CASES_SHOWN): Promise<string[]> {
  if (tokenizers.old.key === tokenizers.new.key) return [];
  const added = await awaitChange(mapChange(tokenizers, async (each) => (await each.vocabulary()).addedTokens));
  // Nobody types the `▁` that some vocabularies write their runs of spaces with.
  const markers = [...added.new, ...added.old].map(({ content }) => content).filter((content) => !/^▁+$/.test(content));
  const texts = [
    ...(await differingOf(tokenizers, HARD_TEXTS)),
    ...(await differingAmong(
      tokenizers,
      markers.map((marker) => `a${marker}b ${marker} c`),
    )),
  ];
  for (let first = 0; texts.length < enough; first += BATCH) {
    const ids = Array.from({ length: BATCH }, (_, index) => first + index);
    const known = await awaitChange(mapChange(tokenizers, (each) => each.pieces(ids)));
    const pieces = [known.new, known.old].flatMap((side) =>
      side.filter((piece, index) => piece !== missingPiece(first + index) && !/^▁+$/.test(piece)),
    );
    if (pieces.length === 0) break;
    texts.push(...(await differingAmong(tokenizers, pieces)));
  }
  return texts;
}

/** The first few pieces that are tokenized differently, each between its neighbours. */
async function differingAmong(tokenizers: Change<Tokenizer>, repeating: readonly string[]): Promise<string[]> {
  const pieces = [...new Set(repeating)];
  const tokens = await awaitChange(mapChange(tokenizers, (each) => each.tokenize(pieces.join("\n"))));
  const ids = mapChange(tokens, (each) => each.map(({ id }) => id));
  const first = firstDifference(ids.old, ids.new);
  if (first === -1) return [];
  const placed = ({ id, start }: Token): string => `${id} ${start}`;
  const before = new Set(tokens.old.slice(first).map(placed));
  const offsets = [
    tokens.new[first] ?? tokens.old[first],
    ...tokens.new.slice(first).filter((token) => !before.has(placed(token))),
  ].map((token) => token?.start ?? 0);
  const texts: string[] = [];
  let [end, next] = [0, 0];
  for (const [index, piece] of pieces.entries()) {
    end += piece.length + 1;
    if ((offsets[next] ?? Infinity) >= end) continue;
    while ((offsets[next] ?? Infinity) < end) next++;
    if (texts.push(pieces.slice(Math.max(0, index - 1), index + 2).join("\n")) === TEXTS_PER_BATCH) break;
  }
  return texts;
}

export function vocabularyCases(texts: readonly string[]): Case[] {
  return texts.slice(0, CASES_SHOWN).flatMap((text) => rewritten("vocabulary", ["plain"], () => text));
}
