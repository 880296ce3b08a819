import { portableHash } from "../model/read.ts";
import type { ModelSettings } from "./config/model-settings.ts";
import { fileError, relativePath, shownPath } from "./files.ts";
import { readFile } from "node:fs/promises";

export interface RendererPin {
  readonly version?: string | undefined;
  /** SHA-256 by path from the config's folder. */
  readonly files: Record<string, string>;
}

export async function rendererPin(
  { version, files }: NonNullable<ModelSettings["renderer"]>,
  directory: string,
): Promise<RendererPin> {
  const hashes = files.map(async (file) => {
    const content = await readFile(file).catch((error: unknown) => {
      throw fileError("read", shownPath(file), error);
    });
    return [relativePath(file, directory), portableHash(content)] as const;
  });
  return { version, files: Object.fromEntries(await Promise.all(hashes)) };
}
