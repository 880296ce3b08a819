import { ModelFolder, type FolderOptions } from "../model-folder.ts";
import type { TokenizerAccess } from "../model.ts";
import { defineTokenizer, type FolderDefinition, type Unsupported } from "./definition.ts";
import { LazyTokenizer, type TokenizerOptions } from "./lazy-tokenizer.ts";
import { readSettings } from "./settings.ts";

export function folderTokenizer(
  folder: ModelFolder,
  definition: FolderDefinition | Unsupported,
  options: TokenizerOptions,
): TokenizerAccess {
  if ("reason" in definition) return { available: false, absent: false, reason: definition.reason };
  const { path, repository, transformers, edition } = folder;
  const where = folder.file(definition.file.names.join(" or "));
  const tokenizer = new LazyTokenizer(
    {
      key: definition.key,
      where,
      define: rereading(new WeakRef(definition), path, { repository, transformers, edition }),
    },
    options,
  );
  return { available: true, folder: path, tokenizer, since: definition.since };
}

/** It holds no file's bytes, so a large fleet keeps only those in use. */
function rereading(
  read: WeakRef<FolderDefinition>,
  path: string,
  options: FolderOptions,
): () => FolderDefinition | Unsupported {
  return () => {
    const kept = read.deref();
    if (kept) return kept;
    const folder = new ModelFolder(path, options);
    return defineTokenizer(folder, readSettings(folder));
  };
}
