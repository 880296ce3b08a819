import { ModelFolder } from "./model-folder.ts";
import type { ModelFiles, SourceFolder } from "./model.ts";
import { TOKENIZER_CONFIG } from "./tokenizer/settings.ts";
import type { Tokenizer } from "./tokenizer/tokenizer.ts";
import { dirname } from "node:path";

export interface OpenedFolder extends Pick<SourceFolder, "prefix"> {
  readonly folder: ModelFolder;
  /** The one that this folder defines, where it gives the model's ids. */
  readonly tokenizer: Tokenizer | undefined;
}

/** Opens them again, since a model does not keep its large files in memory. */
export function foldersOf({ folders, tokenizer: access }: ModelFiles): OpenedFolder[] {
  return folders.map(({ prefix, path, repository, bare }) => ({
    prefix,
    folder: bare ? bareConfigFolder(path) : new ModelFolder(path, { repository }),
    tokenizer: access.available && access.folder === path ? access.tokenizer : undefined,
  }));
}

export function bareConfigFolder(file: string): ModelFolder {
  return new ModelFolder(dirname(file), { only: { name: TOKENIZER_CONFIG, file } });
}
