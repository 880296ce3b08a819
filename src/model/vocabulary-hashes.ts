import { folderVocabulary, spelling, vocabularyIn, withoutPadding } from "./gguf/vocabulary.ts";
import { sha256 } from "./hash.ts";
import type { ModelFiles } from "./model.ts";

/** Hashes that are the same for a folder and for a faithful GGUF conversion of it. */
export function vocabularyHashes(files: ModelFiles): { tokens: string; merges?: string } | undefined {
  const { header, tokenizer } = files;
  const inFolder = () => (tokenizer.available ? folderVocabulary(tokenizer.tokenizer.definition()) : undefined);
  const vocabulary = header ? withoutPadding(vocabularyIn(header())) : inFolder();
  if (!vocabulary) return undefined;
  const hashOf = (texts: readonly (string | undefined)[]): string => sha256(JSON.stringify(texts.map(spelling)));
  const { tokens, merges } = vocabulary;
  return { tokens: hashOf(tokens), ...(merges.length > 0 && { merges: hashOf(merges) }) };
}
