import { firstDifference } from "../../probe/difference.ts";
import type { Case } from "../../conversation/case.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import { missingPiece, type Tokenizer } from "../../model/tokenizer/tokenizer.ts";
import type { Change } from "../diff-report.ts";
import { awaitChange, mapChange } from "./change.ts";
import { rewritten } from "./conversations.ts";

const BATCH = 4000;
const ENOUGH = 3;
const CONTEXT_CHARACTERS = 40;

/**
 * Conversations that tell two tokenizers apart. One changed merge or added token moves no ordinary prompt, so every
 * piece of both vocabularies is tokenized by both.
 */
export async function vocabularyCases(models: Change<LoadedModel>): Promise<Case[]> {
  const { old: before, new: after } = mapChange(models, ({ tokenizer }) => tokenizer);
  if (!before || !after || before.key === after.key) return [];
  const tokenizers = { old: before, new: after };
  const added = await awaitChange(mapChange(tokenizers, async (each) => (await each.vocabulary()).addedTokens));
  const texts = [
    await partingText(
      tokenizers,
      [...added.new, ...added.old].map(({ content }) => content),
    ),
  ];
  for (let first = 0; texts.filter(Boolean).length < ENOUGH; first += BATCH) {
    const ids = Array.from({ length: BATCH }, (_, index) => first + index);
    const known = await awaitChange(mapChange(tokenizers, (each) => each.pieces(ids)));
    const pieces = [known.new, known.old].flatMap((side) =>
      side.filter((piece, index) => piece !== missingPiece(first + index)),
    );
    if (pieces.length === 0) break;
    texts.push(await partingText(tokenizers, pieces));
  }
  return texts.flatMap((text) => (text === undefined ? [] : rewritten("vocabulary", ["plain"], () => text)));
}

/** Text around the first place where the tokenizers part on these pieces. */
async function partingText(tokenizers: Change<Tokenizer>, pieces: readonly string[]): Promise<string | undefined> {
  const text = [...new Set(pieces)].join("\n");
  const tokens = await awaitChange(mapChange(tokenizers, (each) => each.tokenize(text)));
  const ids = mapChange(tokens, (each) => each.map(({ id }) => id));
  const index = firstDifference(ids.old, ids.new);
  const token = tokens.new[index] ?? tokens.old[index];
  if (!token) return undefined;
  const lines = text.slice(Math.max(0, token.start - CONTEXT_CHARACTERS), token.end + CONTEXT_CHARACTERS);
  return lines.toWellFormed();
}
