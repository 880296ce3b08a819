import { fileError } from "../../fleet/files.ts";
import { createWriteStream, realpathSync, statSync } from "node:fs";
import { access, constants, mkdir, rename, rm } from "node:fs/promises";
import { once } from "node:events";
import { dirname } from "node:path";
import { PassThrough, type Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";

const NEWLINE = Buffer.from("\n");

interface Replacement {
  readonly draft: string;
  readonly target: string;
}

/**
 * JSON Lines, packed if the name ends in `.gz`. What the file held stays until `finish`, since the run may fail, or
 * may be reading it through a pipe.
 */
export class LineFile {
  readonly #file: string;
  readonly #stream: Writable;
  readonly #ended: Promise<void>;
  readonly #replacement: Replacement | undefined;

  static async open(file: string): Promise<LineFile> {
    try {
      await mkdir(dirname(file), { recursive: true });
      const old = statSync(file, { throwIfNoEntry: false });
      const target = old?.isFile() && old.size > 0 ? realpathSync(file) : undefined;
      if (target) await access(target, constants.W_OK);
      const replacement = target ? { draft: `${target}.${process.pid}.part`, target } : undefined;
      const stored = createWriteStream(replacement?.draft ?? file, { mode: old?.mode });
      await once(stored, "open");
      return new LineFile(file, stored, replacement);
    } catch (error) {
      throw fileError("write", file, error);
    }
  }

  private constructor(file: string, stored: Writable, replacement: Replacement | undefined) {
    const stream = /\.gz$/i.test(file) ? createGzip() : new PassThrough();
    this.#file = file;
    this.#stream = stream;
    this.#replacement = replacement;
    this.#ended = pipeline(stream, stored);
    // A failure is reported by the next write, or by `finish`.
    this.#ended.catch(() => undefined);
  }

  async write(lines: readonly (string | Buffer)[]): Promise<void> {
    if (lines.length === 0) return;
    const bytes = Buffer.concat(
      lines.flatMap((line) => [typeof line === "string" ? Buffer.from(line) : line, NEWLINE]),
    );
    const failure = await new Promise((settle) => this.#stream.write(bytes, settle));
    if (failure) await this.finish();
  }

  async finish(): Promise<void> {
    this.#stream.end();
    try {
      await this.#ended;
      if (this.#replacement) await rename(this.#replacement.draft, this.#replacement.target);
    } catch (error) {
      throw fileError("write", this.#file, error);
    }
  }

  /** Leaves no draft behind, whether or not it was finished. */
  async close(): Promise<void> {
    this.#stream.end();
    await this.#ended.catch(() => undefined);
    if (this.#replacement) await rm(this.#replacement.draft, { force: true });
  }
}
