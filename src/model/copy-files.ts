import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ChatgateError } from "../chat/errors.ts";
import { modelFileNames } from "./model-folder.ts";
import type { ModelFiles } from "./model.ts";
import { writeWhole } from "./write.ts";

/** Copies a source's small files, never its weights, and gives the path that opens the copy. */
export async function copyModelFiles({ kind, path, hub }: ModelFiles, toFolder: string): Promise<string> {
  if (kind === "gguf")
    throw new ChatgateError(`${hub?.file ?? path} holds weights, so it is not copied. Use it where it is.`);
  const whole = kind === "folder" || kind === "hub";
  const from = whole ? path : dirname(path);
  for (const name of whole ? modelFileNames(path) : [basename(path)]) {
    await writeWhole(join(toFolder, name), await readFile(join(from, name)));
  }
  return whole ? toFolder : join(toFolder, basename(path));
}
