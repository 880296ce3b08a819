// Streams the rows of a log or data set, whatever its format. A row that cannot be read is a row too.
import { ChatgateError, messageOf } from "../../chat/errors.ts";
import { parseJson } from "../../chat/json.ts";
import { REQUEST_LIMITS } from "../../chat/limits.ts";
import { isMessage } from "../../conversation/shapes/envelopes.ts";
import { unreadable } from "../../conversation/shapes/pieces.ts";
import { isJsonArray, type Json } from "../../jinja/json.ts";
import { fileError, readText, tooLarge, within } from "../files.ts";
import { parseYaml, yamlValue } from "../yaml.ts";
import { nameOf, STANDARD_INPUT } from "./data-files.ts";
import { lineSplitter, valueSplitter, type Cut, type Splitter } from "./split.ts";
import { arrowRows, parquetRows, type TableRow } from "./tables.ts";
import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";

export interface StoredRow {
  /** From 1: its line, or its place in an array or table. */
  readonly number: number;
  /** Throws a `ChatgateError` with the cause. */
  readonly read: () => Json;
  /** The line as it was written, in JSON Lines. */
  readonly line?: Buffer | undefined;
}

type Bytes = AsyncIterable<Buffer>;

const CHUNK = 256 * 1024;
const HEAD = 64 * 1024;
const BYTE_ORDER_MARK = /^\xEF\xBB\xBF/;
const TABLES = [
  { format: "Parquet", magic: /^PAR1/, rows: parquetRows },
  { format: "Arrow", magic: /^ARROW1|^\xFF{4}/, rows: arrowRows },
];
const ARCHIVES = [
  [/^\x28\xB5\x2F\xFD/, "zstd"],
  [/^\xFD7zXZ/, "xz"],
  [/^BZh\d1AY/, "bzip2"],
  [/^PK\cC\cD/, "zip"],
] as const;

export const isYamlFile = (file: string): boolean => /\.ya?ml$/i.test(file);

/** A file's bytes, with gzip undone. `head` is their start, one character a byte. */
export interface OpenFile {
  readonly file: string;
  readonly head: string;
  readonly bytes: Bytes;
  /** The bytes are not those of a file on disk. */
  readonly isStream: boolean;
  /** Is told how many more of the stored bytes have been read. */
  readonly advance: ((bytes: number) => void) | undefined;
}

export async function openFile(file: string, advance?: (bytes: number) => void): Promise<OpenFile> {
  async function* stored(): Bytes {
    const stream: Bytes = file === STANDARD_INPUT ? process.stdin : createReadStream(file, { highWaterMark: CHUNK });
    for await (const chunk of stream) {
      advance?.(chunk.length);
      yield chunk;
    }
  }
  try {
    const plain = await peeked(stored());
    if (!plain.head.startsWith("\x1F\x8B")) return { file, ...plain, isStream: file === STANDARD_INPUT, advance };
    // A failure comes out of the stream that is read.
    const unpacked = pipeline(plain.bytes, createGunzip({ chunkSize: HEAD }), () => undefined);
    const start = await peeked(unpacked).catch((error: unknown) => ({ head: "", bytes: failing(error) }));
    return { file, ...start, isStream: true, advance };
  } catch (error) {
    throw fileError("read", nameOf(file), error);
  }
}

const failing = (error: unknown): Bytes => ({ [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(error) }) });

/** Reads as far as the format shows: to the end of the first line, or past an opening bracket. */
async function peeked(source: Bytes): Promise<{ head: string; bytes: Bytes }> {
  const rest = source[Symbol.asyncIterator]();
  const taken: Buffer[] = [];
  let head = "";
  while (head.length < HEAD && !/[^\s[{][^]*\n/.test(head)) {
    const next = await rest.next();
    if (next.done) break;
    taken.push(next.value);
    head += next.value.toString("latin1", 0, HEAD);
  }
  async function* bytes(): Bytes {
    yield* taken.splice(0);
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return { head, bytes: bytes() };
}

export const isTable = ({ head }: OpenFile): boolean => TABLES.some(({ magic }) => magic.test(head));

/** In batches of any size. Where a file breaks off, one last row stands for the rest. */
export async function* rowsOf(opened: OpenFile): AsyncGenerator<StoredRow[]> {
  const { file, head } = opened;
  if (/^(?:\xFF\xFE|\xFE\xFF)/.test(head))
    throw fileError("read", nameOf(file), { code: "ERR_ENCODING_INVALID_ENCODED_DATA" });
  const [, archive] = ARCHIVES.find(([magic]) => magic.test(head)) ?? [];
  if (archive)
    throw new ChatgateError(`${nameOf(file)} is packed with ${archive}; unpack it, or pipe it in and name -`);
  const table = TABLES.find(({ magic }) => magic.test(head));
  const batches = table
    ? numbered(table.rows(opened))
    : isYamlFile(file)
      ? numbered([await yamlRows(file)])
      : textRows(opened);
  let last = 0;
  try {
    for await (const batch of batches) {
      last = batch.at(-1)?.number ?? last;
      yield batch;
    }
  } catch (error) {
    const cause = `the rest of the ${table ? `${table.format} ` : ""}file cannot be read: ${messageOf(error)}`;
    yield [{ number: last + 1, read: () => unreadable(cause) }];
  }
}

async function* numbered(batches: AsyncIterable<TableRow[]> | TableRow[][]): AsyncGenerator<StoredRow[]> {
  let number = 0;
  for await (const batch of batches) yield batch.map((read) => ({ number: ++number, read }));
}

async function yamlRows(file: string): Promise<TableRow[]> {
  const text = await readText(file, REQUEST_LIMITS.bytes);
  const values = within(nameOf(file), () => parseYaml(text).map(yamlValue));
  return values
    .flatMap((value) => (isJsonArray(value) && !value.some(isMessage) ? value : [value]))
    .map((row) => () => row);
}

async function* textRows({ file, head, bytes }: OpenFile): AsyncGenerator<StoredRow[]> {
  const start = head.replace(BYTE_ORDER_MARK, "").trimStart();
  const isConversation = /^\[\s*\{\s*"(?:role|content|from|value)"/.test(start);
  const goesOnInLines = /^\[.*\]\s*\n\s*\{/.test(start);
  const isArray = !isConversation && !goesOnInLines && /^\[\s*(?:[[{"]|\]\s*$)/.test(start);
  const isPretty = /^[[{][ \t]*[\r\n]/.test(start) || (/\.json$/i.test(file) && /^[[{].*[,[{]\r?\n\s/.test(start));
  const values = isArray || isPretty ? valueSplitter(isArray) : undefined;
  const splitter: Splitter = values ?? lineSplitter(!head.includes("\n") && /\}\r\{/.test(head) ? "\r" : "\n");
  const rowOf = ({ number, bytes: written }: Cut): StoredRow => ({
    number,
    read: () => parsed(written),
    line: values ? undefined : written,
  });
  let skipped = BYTE_ORDER_MARK.exec(head)?.[0].length ?? 0;
  for await (const chunk of bytes) {
    yield splitter.push(chunk.subarray(skipped)).map(rowOf);
    skipped = Math.max(0, skipped - chunk.length);
  }
  const last = splitter.end().map(rowOf);
  yield last;
  if (values?.isOpen() && last.every(isReadable)) throw new ChatgateError("its list is not closed");
}

function isReadable({ read }: StoredRow): boolean {
  try {
    read();
    return true;
  } catch {
    return false;
  }
}

function parsed(bytes: Buffer | undefined): Json {
  if (!bytes) throw tooLarge("the row", REQUEST_LIMITS.bytes);
  if (!isUtf8(bytes)) unreadable("the row is not UTF-8 text");
  const text = bytes.toString();
  try {
    return parseJson(text);
  } catch (error) {
    throw new InvalidRow(messageOf(error));
  }
}

/** Its message has the column, which differs from row to row. */
export class InvalidRow extends ChatgateError {}
