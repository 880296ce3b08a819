import { isUtf8 } from "node:buffer";
import { createReadStream, readFileSync, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { ChatgateError, messageOf } from "../chat/errors.ts";
import { isJsonObject, type JsonObject } from "../jinja/json.ts";
import { digestOf } from "./content.ts";

/** Several times the largest tokenizer in use, and small enough to refuse weights named by mistake. */
const MAX_FILE_BYTES = 256 * 1024 * 1024;
const POINTER_BYTES = 200;
const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\s+(?:oid sha256:([0-9a-f]{64}))?/;
/** Python also reads these words as numbers. Strings are matched only to be passed over. */
const NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity)/g;

export function assertSmall(file: string, size: number): void {
  if (size > MAX_FILE_BYTES)
    throw new ChatgateError(`${file} is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
}

export function unreadable(path: string, error: unknown): ChatgateError {
  return error instanceof ChatgateError ? error : new ChatgateError(`cannot read ${path}: ${messageOf(error)}`);
}

export function readBytes(file: string): Buffer {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error("it is not a regular file");
    assertSmall(file, stats.size);
    return readFileSync(file);
  } catch (error) {
    throw unreadable(file, error);
  }
}

/** The first bytes of a file of any size; by default, enough to tell a Git LFS pointer. */
export function readStart(file: string, length = POINTER_BYTES): Promise<Buffer> {
  return buffer(createReadStream(file, { end: length - 1 })).catch((error: unknown) => {
    throw unreadable(file, error);
  });
}

function lfsPointer(bytes: Buffer): RegExpExecArray | null {
  return LFS_POINTER.exec(bytes.toString("latin1", 0, POINTER_BYTES));
}

/** The SHA-256 of the file that a Git LFS pointer stands for. */
export function pointedHash(bytes: Buffer): string | undefined {
  return lfsPointer(bytes)?.[1];
}

export function refusePointer(file: string, bytes: Buffer): void {
  if (!lfsPointer(bytes)) return;
  throw new ChatgateError(
    `${file} is a Git LFS pointer, not the file itself. Run "git lfs pull", or in GitHub Actions check out with "lfs: true".`,
  );
}

/** The same whichever line ends git gave a text file, which is one with no NUL byte. */
export function portableHash(bytes: Buffer): string {
  const converted = bytes.includes("\r".charCodeAt(0)) && !bytes.includes(0);
  return digestOf(converted ? Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1") : bytes);
}

/** A Git LFS pointer counts as the file that it stands for. */
export function contentHash(bytes: Buffer): string {
  return pointedHash(bytes) ?? portableHash(bytes);
}

export function assertText(file: string, bytes: Buffer): void {
  refusePointer(file, bytes);
  if (!isUtf8(bytes)) {
    throw new ChatgateError(
      `${file} is not UTF-8 text, so transformers cannot read it. Save it as UTF-8, or fetch it again if it is truncated.`,
    );
  }
}

/** A byte-order mark is kept, as transformers keeps it. */
export function textOf(file: string, bytes = readBytes(file)): string {
  assertText(file, bytes);
  return bytes.toString();
}

export function jsonObjectOf(
  file: string,
  bytes = readBytes(file),
  parse: (text: string) => unknown = JSON.parse,
): JsonObject {
  const text = textOf(file, bytes);
  if (text.startsWith("\uFEFF")) {
    throw new ChatgateError(`${file} starts with a byte-order mark, which transformers refuses. Save it without one.`);
  }
  let value: unknown;
  try {
    value = parse(
      /NaN|Infinity/.test(text) ? text.replaceAll(NON_FINITE, (match, word) => (word ? "null" : match)) : text,
    );
  } catch (error) {
    throw new ChatgateError(
      `${file} is truncated or is not valid JSON (${messageOf(error)}). Repair it or fetch it again.`,
    );
  }
  if (!isJsonObject(value)) throw new ChatgateError(`${file} must hold a JSON object.`);
  return value;
}
