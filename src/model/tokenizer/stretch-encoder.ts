import { anyOf, cuttingTokens } from "./boundaries.ts";
import type { Definition } from "./definition.ts";
import { Recent } from "./recent.ts";
import { WordCache } from "./word-cache.ts";
import { WordCalls, type Library, type Word } from "./word-calls.ts";
import { WordCuts } from "./word-cuts.ts";

/** The library takes hundreds of bytes for each character that it encodes. */
export const LONGEST_PIECE = 100_000;
const REMEMBERED = 4_000_000;
/** Has each kind of cut. Its words must give the ids of the whole. */
const TRIAL = "It's  DON'T foo.Bar_1(x, 12345.6)\t[a/b];\r\n\n  c\nété e\u0301 мир 你好，😀 d: ";

export interface Encoded {
  /** Of all the texts, one after the other. */
  readonly ids: Uint32Array<ArrayBuffer>;
  readonly lengths: readonly number[];
  /** Some run of text has been cut by force, where its count may be off by a token or two. */
  readonly forced: boolean;
}

/** The text from one added token to the next. */
interface Stretch {
  /** Until the library has answered, `~n` stands for the ids of the nth missing word. */
  ids: number[];
}

/** What one call asks of the library. */
interface Missing {
  readonly words: Word[];
  readonly numbers: Map<string, number>;
  readonly stretches: Set<Stretch>;
}

/** No other word starts with a letter. */
const keyOf = (text: string, place: Word["place"]): string => (place === "first" ? `f${text}` : text);

/** Has the library encode no stretch or word twice that is still remembered. */
export class StretchEncoder {
  readonly #calls: WordCalls;
  readonly #tokens: RegExp;
  readonly #cuts: WordCuts | undefined;
  readonly #stretches = new Recent<Stretch>(REMEMBERED);
  readonly #words = new WordCache();
  #forced = false;
  #filled = Promise.resolve();

  /** With `inWords`, stretches are cut into words where the vocabulary allows. */
  static async open(definition: Definition, library: Library, { inWords = false } = {}): Promise<StretchEncoder> {
    const tokens = cuttingTokens(definition.behaviour);
    const calls = await WordCalls.open(library, tokens);
    const cuts = inWords && tokens.length > 0 ? WordCuts.of(definition) : undefined;
    const [encoder, trial] = [new StretchEncoder(calls, tokens, cuts), TRIAL + tokens[0] + TRIAL];
    const holds = !cuts || (await encoder.encode([trial])).ids.join() === (await library.ids(trial)).join();
    return holds ? encoder : new StretchEncoder(calls, tokens, undefined);
  }

  private constructor(calls: WordCalls, tokens: readonly string[], cuts: WordCuts | undefined) {
    this.#calls = calls;
    this.#tokens = anyOf(tokens);
    this.#cuts = cuts;
  }

  async encode(texts: readonly string[]): Promise<Encoded> {
    const missing: Missing = { words: [], numbers: new Map(), stretches: new Set() };
    const prompts = texts.map((text) => this.#stretchesOf(text, missing));
    // The next call can cut its texts while the library works on these, and may share a stretch with them.
    await (this.#filled = this.#filled.then(() => this.#fill(missing)));
    const lengths = prompts.map((own) => own.reduce((sum, { ids }) => sum + ids.length, 0));
    const ids = new Uint32Array(lengths.reduce((sum, length) => sum + length, 0));
    let at = 0;
    for (const own of prompts) for (const stretch of own) for (const id of stretch.ids) ids[at++] = id;
    return { ids, lengths, forced: this.#forced };
  }

  #stretchesOf(prompt: string, missing: Missing): Stretch[] {
    const starts = [0];
    // `matchAll` would copy the pattern, which is long where a vocabulary adds thousands of tokens.
    for (let match; (match = this.#tokens.exec(prompt));) starts.push(match.index);
    return starts.map((start, position) => {
      const text = prompt.slice(start, starts[position + 1]);
      return (
        this.#stretches.get(text) ??
        this.#stretches.set(text, this.#inWords(text, position === 0 ? "first" : "token", missing))
      );
    });
  }

  #inWords(text: string, opening: Word["place"], missing: Missing): Stretch {
    const stretch: Stretch = { ids: [] };
    for (let start = 0, place = opening; start < text.length; place = "word") {
      const end = this.#cuts?.next(text, start) ?? text.length;
      for (; end - start > LONGEST_PIECE; place = "first") {
        const piece = text.slice(start, start + LONGEST_PIECE).replace(/[\ud800-\udbff]$/, "");
        this.#add(stretch, piece, place, missing);
        start += piece.length;
        this.#forced = true;
      }
      this.#add(stretch, text.slice(start, end), place, missing);
      start = end;
    }
    return stretch;
  }

  #add(stretch: Stretch, text: string, place: Word["place"], { words, numbers, stretches }: Missing): void {
    const key = keyOf(text, place);
    if (this.#words.copyTo(stretch.ids, key)) return;
    const number = numbers.get(key) ?? words.push({ text, place, ids: [] }) - 1;
    numbers.set(key, number);
    stretch.ids.push(~number);
    stretches.add(stretch);
  }

  async #fill({ words, stretches }: Missing): Promise<void> {
    await this.#calls.fill(words, this.#cuts);
    for (const { text, place, ids } of words) this.#words.keep(keyOf(text, place), ids);
    for (const stretch of stretches) {
      const whole: number[] = [];
      for (const id of stretch.ids) {
        if (id >= 0) whole.push(id);
        else for (const each of words[~id]?.ids ?? []) whole.push(each);
      }
      stretch.ids = whole;
    }
  }
}
