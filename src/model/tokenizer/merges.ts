// SentencePiece, tiktoken and Tekken files rank tokens and list no merges. The library wants merges.

export type Merge = readonly [left: string, right: string];

/** Every way to join two tokens into `token`, the longest left part first. */
export function splitsOf(token: string, tokens: { has(token: string): boolean }): Merge[] {
  const splits: Merge[] = [];
  for (let cut = token.length - 1; cut > 0; cut--) {
    const left = token.slice(0, cut);
    if (tokens.has(left) && tokens.has(token.slice(cut))) splits.push([left, token.slice(cut)]);
  }
  return splits;
}

export function idsByToken(tokens: readonly string[]): Map<string, number> {
  return new Map(tokens.map((token, id) => [token, id]));
}

/** As `TokenizerFile.tables` gives them. */
export function bpeTables(ids: ReadonlyMap<string, number>, merges: readonly Merge[]): Buffer {
  const vocab = Array.from(ids, ([token, id]) => `${JSON.stringify(token)}:${id}`);
  return Buffer.from(`"vocab":{${vocab.join()}},"merges":${JSON.stringify(merges)}`);
}
