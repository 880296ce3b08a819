import { ChatgateError, messageOf } from "../../chat/errors.ts";
import { readStart, refusePointer } from "../read.ts";
import { tensorBytes } from "./tensor-size.ts";
import { withByteOrderMarks } from "./byte-order-marks.ts";
import { EMBEDDING_ROWS, type Metadata } from "./metadata.ts";
import { HEADER_SUFFIX } from "./shards.ts";
import { stat } from "node:fs/promises";
import { gguf, type GGUFParseOutput } from "@huggingface/gguf";

/** A GGUF's metadata. The library pads a truncated file with zeros and drops a leading BOM, so both are undone. */
export async function readHeader(path: string): Promise<Metadata> {
  refusePointer(path, await readStart(path));
  const parsed = await gguf(path, { allowLocalFile: true }).catch((error: unknown) => {
    throw new ChatgateError(`${path} is truncated or is not a GGUF file (${messageOf(error)}). Fetch it again.`);
  });
  if (!path.endsWith(HEADER_SUFFIX)) assertWhole(path, parsed, (await stat(path)).size);

  const stored = await readStart(path, parsed.tensorInfoByteRange[0]);
  const embedding = parsed.tensorInfos.find(({ name }) => name === "token_embd.weight");
  const metadata = { ...parsed.metadata, [EMBEDDING_ROWS]: embedding?.shape[1] };
  return withByteOrderMarks(metadata, stored, parsed.littleEndian);
}

export function assertWhole(file: string, parsed: GGUFParseOutput, size: number): void {
  const needed = expectedSize(parsed);
  if (size < needed)
    throw new ChatgateError(`${file} is truncated: it has ${size} bytes and needs at least ${needed}. Fetch it again.`);
}

function expectedSize({ tensorInfos, tensorDataOffset, tensorInfoByteRange }: GGUFParseOutput): number {
  return tensorInfos.reduce(
    (size, tensor) => Math.max(size, Number(tensorDataOffset + tensor.offset) + tensorBytes(tensor)),
    tensorInfoByteRange[1],
  );
}
