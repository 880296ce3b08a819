// Has the library encode many words in one call, and tells their ids apart.
import type { Tokenizer } from "./tokenizer.ts";
import { GUARD, type WordCuts } from "./word-cuts.ts";

export type Library = Pick<Tokenizer, "ids" | "vocabulary">;

export interface Word {
  readonly text: string;
  /** What it follows: nothing, the cutting token that it starts with, or another word. */
  readonly place: "first" | "token" | "word";
  ids: readonly number[];
}

interface Known {
  readonly text: string;
  readonly ids: readonly number[];
}

const CALL_LENGTH = 4000;
/** Of the library's calls, which run on other threads. */
const AT_ONCE = 4;
/** A rare word, which costs the library far less than a token does. */
const SPACER = ` zq${GUARD}`;

export class WordCalls {
  readonly #library: Library;
  readonly #tokenIds: ReadonlySet<number>;
  /** A cutting token and a letter. */
  readonly #guard: Known;
  readonly #spacer: readonly number[];

  static async open(library: Library, tokens: readonly string[]): Promise<WordCalls> {
    const text = (tokens.toSorted((a, b) => a.length - b.length)[0] ?? "") + GUARD;
    const [{ addedTokens }, ids, spaced] = await Promise.all([
      library.vocabulary(),
      library.ids(text),
      library.ids(text + SPACER),
    ]);
    const spelt = new Set(tokens);
    const tokenIds = new Set(addedTokens.filter(({ content }) => spelt.has(content)).map(({ id }) => id));
    return new WordCalls(library, tokenIds, { text, ids }, spaced.slice(ids.length));
  }

  private constructor(library: Library, tokenIds: ReadonlySet<number>, guard: Known, spacer: readonly number[]) {
    this.#library = library;
    this.#tokenIds = tokenIds;
    this.#guard = guard;
    this.#spacer = spacer;
  }

  /** Gives each word its ids. */
  async fill(words: readonly Word[], cuts: WordCuts | undefined): Promise<void> {
    const [alone, spaced, guarded]: [Word[], Word[], Word[]] = [[], [], []];
    for (const word of words) {
      const { text, place } = word;
      const takesSpacer = place === "word" && cuts?.next(`${text.at(-1)} `, 0) === 1 && !text.includes(SPACER);
      (place === "first" ? alone : takesSpacer ? spaced : guarded).push(word);
    }
    const calls = [
      ...alone.map((word) => () => this.#guarded([word])),
      ...inCalls(spaced).map((call) => () => this.#spaced(call)),
      ...inCalls(guarded).map((call) => () => this.#guarded(call)),
    ];
    const work = async (): Promise<void> => {
      for (let call = calls.pop(); call; call = calls.pop()) await call();
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }

  async #spaced(words: readonly Word[]): Promise<void> {
    const ids = await this.#library.ids(this.#guard.text + words.map(({ text }) => text).join(SPACER));
    const spacer = this.#spacer;
    const ends = placesOf(ids, (at) => ids[at] === spacer[0] && spacer.every((id, step) => ids[at + step] === id));
    if (ends.length !== words.length - 1) return this.#guarded(words);
    let start = this.#guard.ids.length;
    for (const [index, word] of words.entries()) {
      word.ids = ids.slice(start, ends[index]);
      start += word.ids.length + spacer.length;
    }
  }

  /** Each word is made to start with a cutting token. */
  async #guarded(words: readonly Word[]): Promise<void> {
    const guard = this.#guard;
    const ids = await this.#library.ids(
      words.map(({ text, place }) => (place === "word" ? guard.text + text : text)).join(""),
    );
    const starts = words.length === 1 ? [0] : placesOf(ids, (at) => this.#tokenIds.has(ids[at] ?? -1));
    if (starts.length !== words.length) {
      for (const word of words) await this.#guarded([word]);
      return;
    }
    for (const [index, word] of words.entries())
      word.ids = ids.slice((starts[index] ?? 0) + (word.place === "word" ? guard.ids.length : 0), starts[index + 1]);
  }
}

function placesOf({ length }: readonly number[], isWanted: (at: number) => boolean): number[] {
  const places: number[] = [];
  for (let at = 0; at < length; at++) if (isWanted(at)) places.push(at);
  return places;
}

function inCalls(words: readonly Word[]): Word[][] {
  const calls: Word[][] = [];
  let length = Infinity;
  for (const word of words) {
    if (length > CALL_LENGTH) {
      calls.push([]);
      length = 0;
    }
    calls.at(-1)?.push(word);
    length += word.text.length + SPACER.length;
  }
  return calls;
}
