import { stat } from "node:fs/promises";
import { gguf, type GGUFParseOutput } from "@huggingface/gguf";
import { ChatgateError, messageOf } from "../../chat/errors.ts";
import { readStart, refusePointer } from "../read.ts";
import { tensorBytes } from "./tensor-size.ts";

export type Metadata = Readonly<Record<string, unknown>>;

export const TEMPLATE_KEY = /^tokenizer\.chat_template(?:\.(.+))?$/s;

/** A GGUF's metadata. The library pads a truncated file with zeros and drops a leading BOM, so both are undone. */
export async function readHeader(path: string): Promise<Metadata> {
  refusePointer(path, await readStart(path));
  const parsed = await gguf(path, { allowLocalFile: true }).catch((error: unknown) => {
    throw new ChatgateError(`${path} is truncated or is not a GGUF file (${messageOf(error)}). Fetch it again.`);
  });
  const { size } = await stat(path);
  const needed = expectedSize(parsed);
  if (size < needed) {
    throw new ChatgateError(`${path} is truncated: it has ${size} bytes and needs at least ${needed}. Fetch it again.`);
  }

  const stored = await readStart(path, parsed.tensorInfoByteRange[0]);
  const entries = Object.entries(parsed.metadata).map(([key, value]: [string, unknown]) => {
    const hadMark = TEMPLATE_KEY.test(key) && typeof value === "string" && isStoredWithMark(stored, key, value);
    return [key, hadMark ? `\uFEFF${value}` : value] as const;
  });
  return Object.fromEntries(entries);
}

/** Between a key and its string lie the value's type and length. */
function isStoredWithMark(header: Buffer, key: string, text: string): boolean {
  const start = header.indexOf(`\uFEFF${text}`);
  return (
    start !== -1 &&
    header
      .subarray(0, start - 12)
      .subarray(-Buffer.byteLength(key))
      .toString() === key
  );
}

function expectedSize({ tensorInfos, tensorDataOffset, tensorInfoByteRange }: GGUFParseOutput): number {
  return tensorInfos.reduce(
    (size, tensor) => Math.max(size, Number(tensorDataOffset + tensor.offset) + tensorBytes(tensor)),
    tensorInfoByteRange[1],
  );
}
