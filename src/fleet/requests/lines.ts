import { REQUEST_LIMITS } from "../../chat/limits.ts";
import { fileError, tooLarge } from "../files.ts";

export interface Line {
  /** From 1. */
  readonly number: number;
  readonly text: string;
}

/** Streams UTF-8 lines. Unlike `readline`, it refuses bad bytes and overlong lines. */
export async function* linesOf(bytes: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<Line> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let number = 1;
  let pending = "";
  try {
    for await (const chunk of bytes) {
      const [first = "", ...later] = decoder.decode(chunk, { stream: true }).split("\n");
      pending += first;
      if (pending.length > REQUEST_LIMITS.bytes) throw tooLarge(`line ${number} of ${name}`, REQUEST_LIMITS.bytes);
      for (const next of later) {
        yield { number: number++, text: pending };
        pending = next;
      }
    }
    pending += decoder.decode();
  } catch (error) {
    throw fileError("read", name, error);
  }
  // A CR ends a line only in a file that has no LF. Elsewhere it is JSON's whitespace.
  if (pending !== "")
    for (const text of number === 1 ? pending.split("\r") : [pending]) yield { number: number++, text };
}
