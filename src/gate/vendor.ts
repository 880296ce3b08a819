import { existsSync } from "node:fs";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { ChatgateError } from "../chat/errors.ts";
import { fileError, shownPath } from "../fleet/files.ts";
import { copyModelFiles } from "../model/copy-files.ts";
import type { ModelFiles } from "../model/model.ts";
import { openModel } from "../model/open.ts";
import { downloadProgress, type Progress } from "./options.ts";

/** Copies a source's small files into a new folder, whole or not at all, and gives the path that opens the copy. */
export async function vendor(
  source: string,
  folder: string,
  progress: Progress | undefined,
): Promise<Pick<ModelFiles, "path"> & { hub: ModelFiles["hub"] }> {
  if (existsSync(folder) && (await readdir(folder)).length > 0) {
    throw new ChatgateError(`${shownPath(folder)}/ is not empty; name another folder after --vendor, or delete it`);
  }
  const { files } = await openModel(source, { progress: downloadProgress(progress) });
  const partial = join(dirname(folder), `.${basename(folder)}.partial`);
  try {
    await rm(partial, { recursive: true, force: true });
    await mkdir(partial, { recursive: true });
    const copy = await copyModelFiles(files, partial);
    await rename(partial, folder);
    return { path: join(folder, relative(partial, copy)), hub: files.hub };
  } catch (error) {
    await rm(partial, { recursive: true, force: true });
    throw fileError("write", shownPath(folder), error);
  }
}
