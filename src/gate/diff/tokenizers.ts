import type { Case } from "../../conversation/case.ts";
import { quote } from "../../jinja/visible.ts";
import type { Metadata } from "../../model/gguf/metadata.ts";
import { KEYS, shownValue } from "../../model/gguf/settings.ts";
import { TOKEN_TYPES, vocabularyIn } from "../../model/gguf/vocabulary.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { Tokenizer } from "../../model/tokenizer/tokenizer.ts";
import type { Change, DiffReport } from "../diff-report.ts";
import { awaitChange, mapChange, otherThan, SIDES } from "./change.ts";
import { Conversion } from "./conversion.ts";
import type { CausedDifference } from "./prompts.ts";
import { differingOf, differingTexts, firstMismatch, vocabularyCases } from "./vocabulary.ts";

/** A conversion's first differences may all be llama.cpp's own, so the search goes on well past them. */
const CONVERSION_TEXTS = 300;

export interface TokenizerComparison extends Pick<DiffReport, "facts"> {
  /** Conversations that tell the tokenizers apart. */
  readonly cases: readonly Case[];
  /** Turns the differences that no setting of a GGUF can remove into remarks. Call it once, last. */
  sift(differences: readonly CausedDifference[]): Promise<{ differences: CausedDifference[]; remarks: string[] }>;
}

export async function compareTokenizers(models: Change<LoadedModel>): Promise<TokenizerComparison> {
  const { old: before, new: after } = mapChange(models, ({ tokenizer }) => tokenizer);
  const tokenizers = before && after && { old: before, new: after };
  const [side, second] = SIDES.filter((each) => hasOwnIds(models[each]));
  const header = side && !second && models[otherThan(side)].files.kind !== "gguf" && models[side].files.header?.();
  if (tokenizers && side && header) return compareConversion(tokenizers, side, header);
  return {
    cases: vocabularyCases(tokenizers ? await differingTexts(tokenizers) : []),
    facts: [],
    sift: (differences) => Promise.resolve({ differences: [...differences], remarks: [] }),
  };
}

/** It is a GGUF whose ids come from its header. */
export function hasOwnIds({ files: { tokenizer } }: LoadedModel): boolean {
  return tokenizer.available && tokenizer.folder === undefined;
}

async function compareConversion(
  tokenizers: Change<Tokenizer>,
  ggufSide: (typeof SIDES)[number],
  header: Metadata,
): Promise<TokenizerComparison> {
  const pair = { old: tokenizers[otherThan(ggufSide)], new: tokenizers[ggufSide] };
  const fact = (name: string, right: string, found: string): DiffReport["facts"][number] => ({
    name,
    ...mapChange(tokenizers, (_, side) => (side === ggufSide ? found : `${right} (fits the folder)`)),
  });
  const conversion = new Conversion(pair.old, pair.new);
  const better = await conversion.betterSetting(header);
  const moved = better ? await differingTexts({ old: better.tokenizer, new: pair.new }, 1) : [];
  // A setting that moves no ids is harmless, however it cuts words.
  const mended = await differingOf(pair, moved);
  const differing = [...mended, ...(await differingTexts(pair, conversion.needsEveryPiece ? CONVERSION_TEXTS : 0))];
  const mistyped = await mistypedTokens(pair, header);

  const remarks = new Map<string, string>();
  const isUnavoidable = async (text: string): Promise<boolean> => {
    const cause = mistyped.length === 0 ? await conversion.unavoidableCause(text) : undefined;
    if (cause !== undefined && !remarks.has(cause)) {
      const mismatch = await firstMismatch(pair, text);
      const place = quote(text.slice((mismatch?.shared ?? mismatch?.new)?.start), 16);
      remarks.set(cause, `${cause}, so the ids differ at ${place}; no setting of the GGUF can change that`);
    }
    return cause !== undefined;
  };
  const avoidable: string[] = [];
  for (const text of differing) if (!(await isUnavoidable(text))) avoidable.push(text);
  return {
    cases: vocabularyCases([...avoidable, ...mistyped.map(({ token }) => token)]),
    facts: [
      ...(better && mended.length > 0
        ? [fact(better.key, shownValue(better.value), shownValue(header[better.key]))]
        : []),
      ...mistyped.slice(0, 1).map(({ token, isMarker }) => {
        const count = mistyped.length > 1 ? ` (${mistyped.length} tokens differ)` : "";
        const typed = (marker: boolean): string => `${quote(token)} is ${marker ? "a marker" : "ordinary text"}`;
        return fact(KEYS.types, typed(!isMarker), typed(isMarker) + count);
      }),
    ],
    async sift(all) {
      const differences: CausedDifference[] = [];
      for (const each of all) {
        if (each.kind !== "ids" || !(await isUnavoidable(each.difference.prompt.new.text ?? "")))
          differences.push(each);
      }
      await conversion.release();
      return { differences, remarks: [...remarks.values()] };
    },
  };
}

/** Tokens that only one of the folder (`old`) and the header finds whole in a text. `isMarker` is the header's view. */
async function mistypedTokens(
  pair: Change<Tokenizer>,
  header: Metadata,
): Promise<{ token: string; isMarker: boolean }[]> {
  const added = await awaitChange(mapChange(pair, async (each) => (await each.vocabulary()).addedTokens));
  const ids = mapChange(added, (tokens) => new Set(tokens.map(({ id }) => id)));
  const { types } = vocabularyIn(header);
  const spellings = new Set(added.new.map(({ content }) => content));
  // Converters write the `▁` that starts a word as a space, and must leave any other.
  const lost = added.old.filter(
    ({ id, content }) => !ids.new.has(id) || !(spellings.has(content) || content.startsWith("▁")),
  );
  const gained = added.new.filter(
    ({ id }) => !ids.old.has(id) && (types[id] ?? TOKEN_TYPES.normal) !== TOKEN_TYPES.normal,
  );
  const differing = await differingOf(
    pair,
    [...lost, ...gained].map(({ content }) => content),
  );
  return differing.map((token) => ({ token, isMarker: !lost.some(({ content }) => content === token) }));
}
