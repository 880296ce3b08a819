// tiktoken and Tekken files list byte strings by rank, and join the two neighbours that make the lowest.
import type { JsonObject } from "../../../jinja/json.ts";
import { bpeTables, idsByToken, splitsOf } from "../merges.ts";
import { byteLevelToken } from "../piece.ts";
import { byteLevel, isolate, PLAIN_BPE, sequence } from "../rebuilds.ts";
import { tokenRule } from "../settings.ts";
import type { TokenizerFile } from "../tokenizer-file.ts";

export interface Ranked {
  /** Cuts text into words. */
  readonly pattern: string;
  /** In base64. */
  readonly ranked: readonly string[];
  /** Special tokens that take the ids before the ranked ones, and those that take the ids after. */
  readonly before: readonly string[];
  readonly after: readonly string[];
}

export function rankedTokens({ ranked }: Pick<Ranked, "ranked">): string[] {
  return ranked.map((token) => byteLevelToken(Buffer.from(token, "base64")));
}

export function rankedFile(name: string, { pattern, ranked, before, after }: Ranked): TokenizerFile {
  const numbered = (first: number, contents: readonly string[]): JsonObject[] =>
    contents.map((content, index) => ({ id: first + index, ...tokenRule({ content, special: true }) }));
  const tables = (): Buffer => {
    const tokens = rankedTokens({ ranked });
    const ranks = idsByToken(tokens);
    const rankOf = (token: string): number => ranks.get(token) ?? 0;
    const merges = tokens.flatMap((token) => splitsOf(token, ranks).toSorted(([a], [b]) => rankOf(a) - rankOf(b)));
    return bpeTables(idsByToken([...before, ...tokens]), merges);
  };
  return {
    names: [name],
    pipeline: {
      added_tokens: [...numbered(0, before), ...numbered(before.length + ranked.length, after)],
      pre_tokenizer: sequence(isolate(pattern), byteLevel(false, false)),
    },
    model: { ...PLAIN_BPE, ignore_merges: true },
    tables,
  };
}
