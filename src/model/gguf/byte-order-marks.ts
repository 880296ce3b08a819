// The header's reader drops a byte-order mark from the start of every string. Templates and tokens can have one.
import type { Metadata } from "./metadata.ts";

const MARK = "\uFEFF";
const STORED_MARK = Buffer.from(MARK);
const [TYPE_BYTES, LENGTH_BYTES] = [4, 8];

/** `stored` is the header as the file has it. */
export function withByteOrderMarks(metadata: Metadata, stored: Buffer, littleEndian: boolean): Metadata {
  if (!stored.includes(STORED_MARK)) return metadata;
  const view = new DataView(stored.buffer, stored.byteOffset, stored.length);
  const restored = (key: string, value: unknown): unknown => {
    const isList = Array.isArray(value) && typeof value[0] === "string";
    if (!key.startsWith("tokenizer.") || !(isList || typeof value === "string")) return value;
    const spelt = Buffer.concat([Buffer.alloc(LENGTH_BYTES), Buffer.from(key)]);
    new DataView(spelt.buffer, spelt.byteOffset).setBigUint64(0, BigInt(spelt.length - LENGTH_BYTES), littleEndian);
    const start = stored.indexOf(spelt);
    if (start === -1) return value;
    let offset = start + spelt.length + TYPE_BYTES + (isList ? TYPE_BYTES + LENGTH_BYTES : 0);
    const next = (text: string): string => {
      const first = offset + LENGTH_BYTES;
      if (first > stored.length) return text;
      offset = first + Number(view.getBigUint64(offset, littleEndian));
      const isMarked =
        first + STORED_MARK.length <= offset && STORED_MARK.every((byte, at) => stored[first + at] === byte);
      return isMarked ? MARK + text : text;
    };
    return typeof value === "string" ? next(value) : (value as string[]).map(next);
  };
  return Object.fromEntries(Object.entries(metadata).map(([key, value]) => [key, restored(key, value)]));
}

/** Locks pin the tables as the reader gives them. */
export function withoutByteOrderMark(text: string): string {
  return text.startsWith(MARK) ? text.slice(MARK.length) : text;
}
