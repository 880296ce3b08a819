import { folderVocabulary, spelling, vocabularyIn, withoutPadding } from "./gguf/vocabulary.ts";
import { sha256 } from "./hash.ts";
import { ModelFolder } from "./model-folder.ts";
import type { ModelFiles } from "./model.ts";

/** Hashes that are the same for a folder and for a faithful GGUF conversion of it. */
export async function vocabularyHashes(files: ModelFiles): Promise<{ tokens: string; merges?: string } | undefined> {
  const { kind, path, tokenizer, hub } = files;
  const inFolder = () => (tokenizer.available ? folderVocabulary(new ModelFolder(tokenizer.folder, hub)) : undefined);
  const vocabulary =
    kind === "gguf"
      ? withoutPadding(vocabularyIn(await (await import("./gguf/header.ts")).readHeader(path)))
      : inFolder();
  if (!vocabulary) return undefined;
  const hashOf = (texts: readonly (string | undefined)[]): string => sha256(JSON.stringify(texts.map(spelling)));
  const { tokens, merges } = vocabulary;
  return { tokens: hashOf(tokens), ...(merges.length > 0 && { merges: hashOf(merges) }) };
}
