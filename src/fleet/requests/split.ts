// Cuts a stream of bytes into rows without parsing them, so that a bad row spoils no other.
import { REQUEST_LIMITS } from "../../chat/limits.ts";

export interface Cut {
  /** From 1: the line, or the place in the array. */
  readonly number: number;
  /** Undefined for a row past the limit, which is not kept. */
  readonly bytes: Buffer | undefined;
}

export interface Splitter {
  push(chunk: Buffer): Cut[];
  end(): Cut[];
}

const [QUOTE, BACKSLASH, COMMA, SPACE, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\, []{}');
const isSpace = (byte: number): boolean => byte <= (SPACE ?? 0);

class Pending {
  #pieces: Buffer[] = [];
  #length = 0;

  add(piece: Buffer): void {
    this.#length += piece.length;
    if (this.#length > REQUEST_LIMITS.bytes) this.#pieces = [];
    else this.#pieces.push(piece);
  }

  /** Nothing for a blank row. */
  take(number: number): Cut[] {
    const whole = this.#pieces.length === 1 ? this.#pieces[0] : Buffer.concat(this.#pieces);
    const bytes = this.#length > REQUEST_LIMITS.bytes ? undefined : whole;
    [this.#pieces, this.#length] = [[], 0];
    return bytes?.every(isSpace) ? [] : [{ number, bytes }];
  }
}

export function lineSplitter(ending: "\n" | "\r"): Splitter {
  const pending = new Pending();
  const byte = ending.charCodeAt(0);
  let number = 0;
  return {
    push(chunk) {
      const cuts: Cut[] = [];
      let start = 0;
      for (let end = chunk.indexOf(byte); end !== -1; end = chunk.indexOf(byte, start)) {
        pending.add(chunk.subarray(start, end));
        cuts.push(...pending.take(++number));
        start = end + 1;
      }
      pending.add(chunk.subarray(start));
      return cuts;
    },
    end: () => pending.take(++number),
  };
}

/** The items of JSON arrays, or with `inArray` off, the values that follow each other in a file. */
export function valueSplitter(inArray: boolean): Splitter & { isOpen(): boolean } {
  const pending = new Pending();
  const level = Number(inArray);
  let [number, depth, inString, escaped] = [0, 0, false, false];
  const take = (): Cut[] => pending.take(number + 1).map((cut) => ({ ...cut, number: ++number }));
  return {
    push(chunk) {
      const cuts: Cut[] = [];
      let start = 0;
      const cut = (end: number, next: number): void => {
        pending.add(chunk.subarray(start, end));
        cuts.push(...take());
        start = next;
      };
      for (let at = 0; at < chunk.length; at++) {
        const byte = chunk[at];
        if (escaped) escaped = false;
        else if (byte === QUOTE) inString = !inString;
        else if (inString) escaped = byte === BACKSLASH;
        else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
          if (++depth === level) cut(at, at + 1);
        } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
          if (depth > 0 && --depth === 0) cut(at + 1 - level, at + 1);
        } else if (byte === COMMA && depth === level) cut(at, at + 1);
      }
      pending.add(chunk.subarray(start));
      return cuts;
    },
    end: take,
    isOpen: () => depth > 0,
  };
}
