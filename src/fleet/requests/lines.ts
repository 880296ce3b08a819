import { REQUEST_LIMITS } from "../../chat/limits.ts";
import { fileError, tooLarge } from "../files.ts";

export interface Line {
  /** From 1. */
  readonly number: number;
  readonly text: string;
}

/** A CR at the end of a chunk may be half of a CRLF, so it waits for the next. */
const LINE_END = /\r?\n|\r(?!$)/;

/** Streams UTF-8 lines. Unlike `readline`, it refuses bad bytes and overlong lines. */
export async function* linesOf(bytes: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<Line> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let number = 1;
  let pending = "";
  try {
    for await (const chunk of bytes) {
      const held = pending.endsWith("\r") ? "\r" : "";
      const [first = "", ...later] = (held + decoder.decode(chunk, { stream: true })).split(LINE_END);
      pending = pending.slice(0, pending.length - held.length) + first;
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
  if (pending !== "") yield { number, text: pending };
}
