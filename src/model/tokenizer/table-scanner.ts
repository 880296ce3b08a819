// Reads JSON bytes without making strings or objects, which for a vocabulary is most of the cost of JSON.parse.
import { extended } from "./hash-table.ts";

const TAB = 0x09;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;
const QUOTE = 0x22;
const ZERO = 0x30;
const BACKSLASH = 0x5c;

/** The tables are not as the library saves them, so the library must judge them itself. */
export class IrregularTables extends Error {}

export class TableScanner {
  readonly bytes: Buffer;
  offset = 0;
  /** The UTF-8 of the last string read lies in `text`, from `start` to `end`. */
  text: Buffer;
  start = 0;
  end = 0;

  constructor(bytes: Buffer) {
    this.bytes = this.text = bytes;
  }

  /** The next byte that is not whitespace, or 0. */
  peek(): number {
    const bytes = this.bytes;
    let { offset } = this;
    for (; offset < bytes.length; offset++) {
      const byte = bytes[offset];
      if (byte !== SPACE && byte !== LINE_FEED && byte !== RETURN && byte !== TAB) break;
    }
    this.offset = offset;
    return offset < bytes.length ? (bytes[offset] ?? 0) : 0;
  }

  takes(punctuation: string): boolean {
    if (this.peek() !== punctuation.charCodeAt(0)) return false;
    this.offset++;
    return true;
  }

  expect(punctuation: string): void {
    if (!this.takes(punctuation)) throw new IrregularTables();
  }

  key(name: string): void {
    if (this.decodedString() !== name) throw new IrregularTables();
    this.expect(":");
  }

  decodedString(): string {
    this.string();
    return this.text.toString("utf8", this.start, this.end);
  }

  string(): void {
    this.expect('"');
    const bytes = this.bytes;
    const start = this.offset;
    let end = start;
    let escaped = false;
    for (let byte = bytes[end] ?? 0; byte !== QUOTE; byte = bytes[++end] ?? 0) {
      if (byte < SPACE) throw new IrregularTables();
      if (byte !== BACKSLASH) continue;
      escaped = true;
      end++;
    }
    this.offset = end + 1;
    this.text = escaped ? unescaped(bytes.toString("utf8", start - 1, end + 1)) : bytes;
    this.start = escaped ? 0 : start;
    this.end = escaped ? this.text.length : end;
  }

  wholeNumber(): number {
    const first = this.peek();
    const start = this.offset;
    let value = 0;
    for (let digit = first - ZERO; digit >= 0 && digit <= 9; digit = (this.bytes[++this.offset] ?? 0) - ZERO) {
      value = 10 * value + digit;
    }
    const length = this.offset - start;
    if (length === 0 || length > 9 || (first === ZERO && length > 1)) throw new IrregularTables();
    return value;
  }

  /** Continues `hash` over a part of the last string. */
  hash(hash: number, start: number, end: number): number {
    const { text } = this;
    for (let offset = start; offset < end; offset++) hash = extended(hash, text[offset] ?? 0);
    return hash;
  }
}

function unescaped(literal: string): Buffer {
  let text: string;
  try {
    text = JSON.parse(literal) as string;
  } catch {
    throw new IrregularTables();
  }
  if (!text.isWellFormed()) throw new IrregularTables();
  return Buffer.from(text);
}
