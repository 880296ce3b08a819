import { ModelFolder } from "./model-folder.ts";
import type { ModelFiles, SourceFolder } from "./model.ts";
import type { Tokenizer } from "./tokenizer/tokenizer.ts";
import type { TransformersVersion } from "../chat/transformers.ts";
import { dirname } from "node:path";
import { TOKENIZER_CONFIG } from "./pinned-files.ts";

export interface OpenedFolder extends Pick<SourceFolder, "prefix"> {
  readonly folder: ModelFolder;
  /** The one that this folder defines, where it gives the model's ids. */
  readonly tokenizer: Tokenizer | undefined;
}

const opened = new WeakMap<ModelFiles, WeakRef<OpenedFolder[]>>();

/** Opens them again unless they are still in memory, since a model does not hold on to its large files. */
export function foldersOf(files: ModelFiles): readonly OpenedFolder[] {
  const { folders, tokenizer: access, transformers } = files;
  const all =
    opened.get(files)?.deref() ??
    folders.map(({ prefix, path, repository, bare }) => ({
      prefix,
      folder: bare
        ? bareConfigFolder(path, transformers)
        : new ModelFolder(path, { repository, transformers, knownHash: (name) => files.fileHashes[prefix + name] }),
      tokenizer: access.available && access.folder === path ? access.tokenizer : undefined,
    }));
  opened.set(files, new WeakRef(all));
  return all;
}

export function bareConfigFolder(file: string, transformers: TransformersVersion | undefined): ModelFolder {
  return new ModelFolder(dirname(file), { only: { name: TOKENIZER_CONFIG, file }, transformers });
}
