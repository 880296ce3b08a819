import type { Tokenizer } from "./tokenizer.ts";
import type { StretchQuestion } from "./stretch-worker.ts";
import type { Definition } from "./definition.ts";
import { StretchEncoder, type Encoded } from "./stretch-encoder.ts";
import { Thread } from "../thread.ts";
import { stringifyJson } from "../../chat/json.ts";

/** Up to so many characters, a part of the vocabulary on this thread is quicker than all of it on another. */
const FEW_CHARACTERS = 100_000;

/** Gives the ids of many prompts, on another thread once they are many. Calls are answered in order. */
export class BulkEncoder {
  /** Some count may be off by a token or two; see `LONGEST_PIECE`. */
  forced = false;
  readonly #definition: Definition;
  readonly #tokenizer: Tokenizer;
  readonly #thread = new Thread<StretchQuestion, Encoded>("model/tokenizer/stretch-worker");
  #here: Promise<StretchEncoder> | undefined;
  #there: Promise<unknown> | undefined;
  #characters = 0;
  #last: Promise<unknown> = Promise.resolve();

  /** With `much`, the other thread starts to load at once. */
  constructor(tokenizer: Tokenizer, { much = false } = {}) {
    this.#tokenizer = tokenizer;
    this.#definition = tokenizer.definition();
    if (much) this.#start();
  }

  /** Why a text cannot be encoded, if it cannot. */
  obstacleIn(text: string): string | undefined {
    const { unsupportedText } = this.#definition.behaviour;
    if (unsupportedText && text.includes(unsupportedText))
      return `the prompt holds ${unsupportedText}, whose ids chatgate does not reproduce`;
    return text.isWellFormed() ? undefined : "the prompt holds half of a surrogate pair, which cannot be tokenized";
  }

  /** The arrays of one call share a buffer. */
  encode(texts: readonly string[]): Promise<Uint32Array[]> {
    const done = Promise.all([this.#ask(texts), this.#last]).then(([{ ids, lengths, forced }]) => {
      let at = 0;
      this.forced ||= forced;
      return lengths.map((length) => ids.subarray(at, (at += length)));
    });
    this.#last = done.then(() => undefined);
    this.#last.catch(() => undefined);
    return done;
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#there, this.#last]);
    await this.#thread.close();
    await this.#tokenizer.release();
  }

  async #ask(texts: readonly string[]): Promise<Encoded> {
    this.#characters += texts.reduce((sum, { length }) => sum + length, 0);
    if (this.#characters > FEW_CHARACTERS && !this.#there) this.#start();
    if (this.#there) return (await Promise.all([this.#there, this.#thread.ask(texts)]))[1];
    const [encoder] = await Promise.all([
      (this.#here ??= StretchEncoder.open(this.#definition, this.#tokenizer)),
      this.#last,
    ]);
    return encoder.encode(texts);
  }

  #start(): void {
    const tables = new Uint8Array(this.#definition.tables());
    this.#there = this.#thread.ask({ behaviour: stringifyJson(this.#definition.behaviour), tables }, [tables.buffer]);
    // A failure is reported with the first text.
    this.#there.catch(() => undefined);
  }
}

/** How many ids both start with. */
export function sharedLength(a: Uint32Array, b: Uint32Array): number {
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  return shared;
}
