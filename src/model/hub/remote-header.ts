import { gguf } from "@huggingface/gguf";
import { ChatgateError, messageOf } from "../../chat/errors.ts";
import { assertWhole } from "../gguf/header.ts";
import { download } from "./api.ts";
import type { HubReference } from "./reference.ts";
import type { GetOptions } from "./transport.ts";

/** The bytes of a GGUF before its tensors. The parser asks for one range after another until it has them all. */
export async function downloadHeader(
  pinned: HubReference,
  name: string,
  size: number,
  options: GetOptions,
): Promise<Buffer> {
  const shown = `${name} of ${pinned.repository}`;
  const parts: Buffer[] = [];
  const fetchRange: typeof fetch = async (_, init) => {
    const [start = 0, last = 0] = new Headers(init?.headers).get("range")?.match(/\d+/g)?.map(Number) ?? [];
    const end = Math.min(last + 1, size);
    const part = start < end ? await download(pinned, name, { ...options, start, end }) : Buffer.alloc(0);
    if (part.length < end - start)
      throw new ChatgateError(`the download of ${shown} ended early. It was not kept; try again.`);
    parts.push(part);
    return new Response(new Uint8Array(part));
  };
  // Only the scheme matters: it tells the parser to use `fetch`.
  const parsed = await gguf(`https://${name}`, { fetch: fetchRange }).catch((error: unknown) => {
    if (error instanceof ChatgateError) throw error;
    throw new ChatgateError(`${shown} is truncated or is not a GGUF file (${messageOf(error)}).`);
  });
  assertWhole(shown, parsed, size);
  return Buffer.concat(parts).subarray(0, parsed.tensorInfoByteRange[1]);
}
