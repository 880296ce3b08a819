import { ChatgateError, messageOf } from "../chat/errors.ts";
import { normalizeNewlines } from "../jinja/position.ts";
import { readFile, stat } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";

/** A path as reports show it: from `directory`, with forward slashes. */
export function relativePath(path: string, directory = process.cwd()): string {
  return relative(directory, path).split(sep).join("/") || ".";
}

/** For a person to read: from the working directory, or from the root where that would climb far. */
export function shownPath(path: string): string {
  const near = relativePath(path);
  return near.startsWith("../../") ? resolve(path) : near;
}

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file; check the path",
  EISDIR: "it is a folder; name a file",
  EACCES: "permission is denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text; save it as UTF-8 (not UTF-16, Unicode or ANSI)",
};

export function fileError(action: "read" | "write", name: string, error: unknown): ChatgateError {
  if (error instanceof ChatgateError) return error;
  const reason = REASONS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
  return new ChatgateError(`cannot ${action} ${name}: ${reason}`, { cause: error });
}

export function tooLarge(name: string, limit: number): ChatgateError {
  return new ChatgateError(`${name} is larger than the limit of ${limit / 2 ** 20} MiB`);
}

/** A file that a person wrote. A byte order mark is dropped, and in a file with no LF each CR becomes one. */
export async function readText(file: string, limit: number): Promise<string> {
  try {
    if ((await stat(file)).size > limit) throw tooLarge(shownPath(file), limit);
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file));
    return text.includes("\n") ? text : normalizeNewlines(text);
  } catch (error) {
    throw fileError("read", shownPath(file), error);
  }
}

/** Says where a `ChatgateError` from `action` happened. */
export function within<Value>(place: string, action: () => Value): Value {
  try {
    return action();
  } catch (error) {
    throw error instanceof ChatgateError ? new ChatgateError(`${place}: ${error.message}`, { cause: error }) : error;
  }
}
