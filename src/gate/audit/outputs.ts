// The files that an audit writes besides its report.
import { fileError } from "../../fleet/files.ts";
import { refuseOverwriting } from "../../fleet/overwriting.ts";
import { ChatgateError } from "../../chat/errors.ts";
import { findConfig, loadConfig } from "../../fleet/config/config.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { stringifyJson } from "../../chat/json.ts";
import { sha256 } from "../../model/hash.ts";
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";

export function assertWritable(
  outputs: readonly (string | undefined)[],
  inputs: readonly (string | undefined)[],
): void {
  for (const [index, file] of outputs.entries()) {
    if (file === undefined) continue;
    if (/\.(?:parquet|arrow)$/i.test(file))
      throw new ChatgateError(`${file} would hold JSON Lines; end its name in .jsonl or .jsonl.gz`);
    refuseOverwriting([file], [...inputs, ...outputs.slice(0, index)]);
  }
}

/** The fleet's folder of cases, which for a model of the fleet is its own. */
export async function casesFolder(source: string, file: string | undefined): Promise<string> {
  if ((file ?? findConfig()) === undefined) return join("chatgate", "cases");
  const { folder, models } = await loadConfig(file);
  return join(folder, "cases", ...(models.some(({ name }) => name === source) ? [source] : []));
}

/** Replaces no case, and writes none that is there already. Gives the file's path. */
export async function saveCase(folder: string, rule: string, request: ChatRequest): Promise<string> {
  const text = `${stringifyJson(request, 2)}\n`;
  const file = join(folder, `audit-${rule}-${sha256(text).slice(0, 6)}.json`);
  try {
    await mkdir(folder, { recursive: true });
    if (!existsSync(file)) await writeFile(file, text);
    return file;
  } catch (error) {
    throw fileError("write", file, error);
  }
}
