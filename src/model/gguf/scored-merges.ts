// For a SentencePiece vocabulary, llama.cpp joins the two neighbours that make the token with the highest score.
import { splitsOf, type Merge } from "../tokenizer/merges.ts";
import type { TokenRule } from "../tokenizer/settings.ts";
import type { GgufVocabulary } from "./vocabulary.ts";

const RUN = /^(.)\1+$/su;

interface Scored {
  readonly token: string;
  readonly score: number;
}

/** A special token is found before any merging, unless it is spelt with the `▁` that a space becomes. */
function mergeable({ tokens, scores }: GgufVocabulary, specials: readonly TokenRule[]): Scored[] {
  const found = new Set(specials.map(({ content }) => content).filter((content) => !content.includes("▁")));
  return tokens.map((token, id) => ({ token, score: scores[id] ?? 0 })).filter(({ token }) => !found.has(token));
}

export function scoredMerges(vocabulary: GgufVocabulary, specials: readonly TokenRule[]): Merge[] {
  const known = new Set(vocabulary.tokens);
  const merges = mergeable(vocabulary, specials).flatMap(({ token, score }) =>
    splitsOf(token, known).map((merge) => ({ merge, score })),
  );
  // Of equal scores the leftmost pair is joined, so a run of one character grows from its start.
  return merges
    .toSorted((a, b) => b.score - a.score || b.merge[0].length - a.merge[0].length)
    .map(({ merge }) => merge);
}

/** Two tokens of one score that can want the same neighbour. Which wins depends on the text, which merges cannot say. */
export function tiedRivals(vocabulary: GgufVocabulary, specials: readonly TokenRule[]): [string, string] | undefined {
  const { tokens, scores } = vocabulary;
  const counts = new Map<number | undefined, number>();
  for (const id of tokens.keys()) counts.set(scores[id], (counts.get(scores[id]) ?? 0) + 1);
  const tied = mergeable(vocabulary, specials).filter(
    ({ token, score }) => counts.get(score) !== 1 && !RUN.test(token),
  );
  const known = new Set(tokens);
  const [byLeft, byRight] = [new Map<string, string>(), new Map<string, string>()];
  for (const { token, score } of tied) {
    for (const [left, right] of splitsOf(token, known)) {
      const rival = byRight.get(`${score} ${left}`) ?? byLeft.get(`${score} ${right}`);
      if (rival !== undefined && rival !== token) return [rival, token];
      byLeft.set(`${score} ${left}`, token);
      byRight.set(`${score} ${right}`, token);
    }
  }
  return undefined;
}
