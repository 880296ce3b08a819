// The files that an audit writes besides its report.
import { fileError } from "../../fleet/files.ts";
import { refuseOverwriting } from "../../fleet/overwriting.ts";
import { ChatgateError } from "../../chat/errors.ts";
import { findConfig, loadConfig } from "../../fleet/config/config.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { stringifyJson } from "../../chat/json.ts";
import { sha256 } from "../../model/hash.ts";
import { createWriteStream, existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { PassThrough, type Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";

const NEWLINE = Buffer.from("\n");

/** JSON Lines, packed if the name ends in `.gz`. */
export class LineFile {
  readonly #file: string;
  readonly #stream: Writable;
  readonly #ended: Promise<void>;

  static async open(file: string): Promise<LineFile> {
    try {
      await mkdir(dirname(file), { recursive: true });
      const stored = createWriteStream(file);
      await once(stored, "open");
      return new LineFile(file, stored);
    } catch (error) {
      throw fileError("write", file, error);
    }
  }

  private constructor(file: string, stored: Writable) {
    const stream = /\.gz$/i.test(file) ? createGzip() : new PassThrough();
    this.#file = file;
    this.#stream = stream;
    this.#ended = pipeline(stream, stored);
    // A failure is reported by the next write, or by `close`.
    this.#ended.catch(() => undefined);
  }

  async write(lines: readonly (string | Buffer)[]): Promise<void> {
    if (lines.length === 0) return;
    const bytes = Buffer.concat(
      lines.flatMap((line) => [typeof line === "string" ? Buffer.from(line) : line, NEWLINE]),
    );
    const failure = await new Promise((settle) => this.#stream.write(bytes, settle));
    if (failure) await this.close();
  }

  async close(): Promise<void> {
    this.#stream.end();
    await this.#ended.catch((error: unknown) => Promise.reject(fileError("write", this.#file, error)));
  }
}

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
