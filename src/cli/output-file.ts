import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { fileError } from "../fleet/files.ts";

export async function writeOutput(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  } catch (error) {
    throw fileError("write", file, error);
  }
}
