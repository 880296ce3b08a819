import { readFile } from "node:fs/promises";
import { sha256 } from "../model/hash.ts";
import type { ModelSettings } from "./config/model-settings.ts";
import { fileError, shownPath } from "./files.ts";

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
    // Latin-1 keeps every byte, so only git's line-ending conversion is undone.
    const content = await readFile(file, "latin1").catch((error: unknown) => {
      throw fileError("read", shownPath(file), error);
    });
    return [shownPath(file, directory), sha256(Buffer.from(content.replaceAll("\r\n", "\n"), "latin1"))] as const;
  });
  return { version, files: Object.fromEntries(await Promise.all(hashes)) };
}
