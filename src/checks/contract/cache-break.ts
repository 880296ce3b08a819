import type { Tokenizer } from "../../model/tokenizer/tokenizer.ts";
import { describeIdDifference, describeTextDifference, firstDifference } from "../../probe/difference.ts";

export interface CacheBreak {
  /** Where the prompts part, in both of them. */
  readonly offset: number;
  readonly textAgrees: boolean;
  /** Where the cache breaks, and how much is lost. */
  readonly description: string;
}

/** Undefined if the later prompt starts with the earlier, as text and as ids. */
export async function cacheBreak(
  before: string,
  after: string,
  tokenizer: Tokenizer | undefined,
): Promise<CacheBreak | undefined> {
  const textAgrees = after.startsWith(before);
  const offset = firstDifference(before, after);
  if (!tokenizer || !before.isWellFormed() || !after.isWellFormed()) {
    if (textAgrees) return undefined;
    const lost = `${Array.from(before.slice(offset)).length} of ${Array.from(before).length} cached characters are lost`;
    return { offset, textAgrees, description: `at ${describeTextDifference(before, after)}; ${lost}` };
  }
  const [cached, sent] = await Promise.all([tokenizer.tokenize(before), tokenizer.tokenize(after)]);
  const [cachedIds, sentIds] = [cached.map(({ id }) => id), sent.map(({ id }) => id)];
  const kept = firstDifference(cachedIds, sentIds);
  const first = cached[kept];
  if (!first) return undefined;
  const place = textAgrees
    ? await describeIdDifference(cachedIds, sentIds, tokenizer)
    : `token ${kept}, ${describeTextDifference(before, after)}`;
  const lost = `${cached.length - kept} of ${cached.length} cached tokens are lost`;
  return { offset: textAgrees ? first.start : offset, textAgrees, description: `at ${place}; ${lost}` };
}
