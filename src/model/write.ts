import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";

/** Writes a file whole or not at all, and makes its folder. */
export async function writeWhole(file: string, content: string | Buffer): Promise<void> {
  // Loaded late, since a check writes nothing.
  const { default: writeFileAtomic } = await import("write-file-atomic");
  await mkdir(dirname(file), { recursive: true });
  await writeFileAtomic(file, content);
}
