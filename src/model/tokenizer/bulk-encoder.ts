import { anyOf, cuttingTokens } from "./boundaries.ts";
import type { Tokenizer } from "./tokenizer.ts";
import type { WordQuestion } from "./word-worker.ts";
import type { Definition } from "./definition.ts";
import { Recent } from "./recent.ts";
import { WordEncoder, type Encoded } from "./word-encoder.ts";
import { Thread } from "../thread.ts";
import { stringifyJson } from "../../chat/json.ts";

/** The ids of the text from one added token to the next. */
interface Stretch {
  ids: Uint32Array;
}

/** A prompt's ids. Prompts that share a stretch share its object. */
export type Stretches = readonly Readonly<Stretch>[];

export const lengthOf = (stretches: Stretches): number => stretches.reduce((sum, { ids }) => sum + ids.length, 0);

const REMEMBERED = 4_000_000;
/** Up to so many new characters, a part of the vocabulary on this thread is quicker than all of it on another. */
const FEW_CHARACTERS = 100_000;
const NO_IDS = new Uint32Array();

/** Gives the ids of many prompts, and encodes no stretch twice that is still remembered. Calls are answered in order. */
export class BulkEncoder {
  /** Some count may be off by a token or two; see `LONGEST_PIECE`. */
  forced = false;
  readonly #tokenizer: Tokenizer;
  readonly #definition: Definition;
  readonly #cuts: RegExp;
  readonly #stretches = new Recent<Stretch>(REMEMBERED, () => ({ ids: NO_IDS }));
  #here: Promise<WordEncoder> | undefined;
  #thread: { readonly thread: Thread<WordQuestion, Encoded>; readonly ready: Promise<unknown> } | undefined;
  #characters = 0;
  #last: Promise<unknown> = Promise.resolve();

  /** With `much`, the other thread starts to load at once. */
  constructor(tokenizer: Tokenizer, { much = false } = {}) {
    this.#tokenizer = tokenizer;
    this.#definition = tokenizer.definition();
    this.#cuts = anyOf(cuttingTokens(this.#definition.behaviour));
    if (much) this.#start();
  }

  /** Why a text cannot be encoded, if it cannot. */
  obstacleIn(text: string): string | undefined {
    const { unsupportedText } = this.#definition.behaviour;
    if (unsupportedText && text.includes(unsupportedText))
      return `the prompt holds ${unsupportedText}, whose ids chatgate does not reproduce`;
    return text.isWellFormed() ? undefined : "the prompt holds half of a surrogate pair, which cannot be tokenized";
  }

  encode(texts: readonly string[]): Promise<Stretches[]> {
    const missing: [string, Stretch][] = [];
    const prompts = texts.map((text) => this.#stretchesOf(text, missing));
    const stretches = missing.map(([, stretch]) => stretch);
    const done = Promise.all([this.#ask(missing.map(([text]) => text)), this.#last]).then(
      ([{ ids, lengths, forced }]) => {
        let at = 0;
        for (const [index, stretch] of stretches.entries()) stretch.ids = ids.slice(at, (at += lengths[index] ?? 0));
        this.forced ||= forced;
        return prompts;
      },
    );
    this.#last = done;
    return done;
  }

  async close(): Promise<void> {
    await this.#last.catch(() => undefined);
    await this.#thread?.thread.close();
    await this.#tokenizer.release();
  }

  #stretchesOf(text: string, missing: [string, Stretch][]): Stretch[] {
    const stretches: Stretch[] = [];
    let start = 0;
    for (const { index } of text.matchAll(this.#cuts)) {
      if (index > start) stretches.push(this.#stretches.get(text.slice(start, index), missing));
      start = index;
    }
    if (start < text.length) stretches.push(this.#stretches.get(text.slice(start), missing));
    return stretches;
  }

  async #ask(texts: readonly string[]): Promise<Encoded> {
    this.#characters += texts.reduce((sum, { length }) => sum + length, 0);
    if (this.#characters > FEW_CHARACTERS && !this.#thread) this.#start();
    if (this.#thread) return (await Promise.all([this.#thread.ready, this.#thread.thread.ask(texts)]))[1];
    const [encoder] = await Promise.all([
      (this.#here ??= WordEncoder.open(this.#definition, this.#tokenizer)),
      this.#last,
    ]);
    return encoder.encode(texts);
  }

  #start(): void {
    const thread = new Thread<WordQuestion, Encoded>("model/tokenizer/word-worker");
    const tables = new Uint8Array(this.#definition.tables());
    const ready = thread.ask({ behaviour: stringifyJson(this.#definition.behaviour), tables }, [tables.buffer]);
    // A failure is reported with the first text.
    ready.catch(() => undefined);
    this.#thread = { thread, ready };
  }
}

/** How many ids both start with. */
export function sharedLength(a: Stretches, b: Stretches): number {
  const differing = a.findIndex((stretch, index) => stretch !== b[index]);
  if (differing === -1) return lengthOf(a);
  const [left, right] = [idsFrom(a, differing), idsFrom(b, differing)];
  let shared = lengthOf(a.slice(0, differing));
  for (const id of left) {
    if (id !== right.next().value) break;
    shared++;
  }
  return shared;
}

function* idsFrom(stretches: Stretches, start: number): Generator<number, undefined> {
  for (const { ids } of stretches.slice(start)) yield* ids;
}
