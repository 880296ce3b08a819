import type { ModelFiles } from "../../model/model.ts";
import type { Overlay } from "../../repair/mend.ts";
import { foldersOf } from "../../model/folders.ts";
import { writeFiles } from "./output.ts";
import { openModel } from "../../model/open.ts";
import { mkdir, mkdtemp, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { TOKENIZER_CONFIG } from "../../model/pinned-files.ts";

/** Lays repaired files over a model's own in `scratch`, so that they are read as they will be once written. */
export function overlayOf(source: ModelFiles, scratch: string): Overlay | undefined {
  const folder = foldersOf(source).find(({ prefix }) => prefix === "")?.folder;
  if (!folder || source.kind === "gguf") return undefined;
  return {
    folder,
    open: async (files) => {
      const path = await mkdtemp(join(scratch, "model-"));
      for (const name of folder.names.filter((each) => !files.has(each))) {
        await mkdir(dirname(join(path, name)), { recursive: true });
        await symlink(folder.file(name), join(path, name));
      }
      await writeFiles(path, files);
      const opened = source.kind === "tokenizer-config" ? join(path, TOKENIZER_CONFIG) : path;
      return (await openModel(opened, { transformers: source.transformers })).files;
    },
  };
}
