import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";

/** Writes a file whole or not at all, and makes its folder. */
export async function writeWhole(
  file: string,
  content: string | Buffer,
  { folderMode, fsync = true }: { readonly folderMode?: number; readonly fsync?: boolean } = {},
): Promise<void> {
  // Loaded late, since a check that the cache answers writes nothing.
  const { default: writeFileAtomic } = await import("write-file-atomic");
  await mkdir(dirname(file), { recursive: true, mode: folderMode });
  await writeFileAtomic(file, content, { fsync });
}
