import { EMPTY_HASH, extended } from "./hash-table.ts";
import { Recent } from "./recent.ts";

/** An entry fills one line of the processor's cache: two lengths, the characters in pairs, and the ids. */
const ENTRY = 16;
const ENTRIES = 2 ** 19;
const LONG_WORDS = 3_000_000;
/** Longer ones seldom come again, but in a stretch that does. */
const LONGEST_WORD = 80;

const pairAt = (word: string, at: number): number =>
  word.charCodeAt(at) | (at + 1 < word.length ? word.charCodeAt(at + 1) << 16 : 0);

/** The library's ids for words. A `Map` of so many is slow to search and to collect, so most lie in one table. */
export class WordCache {
  readonly #entries = new Int32Array(ENTRY * ENTRIES);
  readonly #long = new Recent<readonly number[]>(LONG_WORDS);

  /** Says whether the word was known. */
  copyTo(ids: number[], word: string): boolean {
    if (word.length > LONGEST_WORD) return false;
    if (this.#copyShort(ids, word)) return true;
    const known = this.#long.get(word);
    if (known) ids.push(...known);
    return known !== undefined;
  }

  /** A short word takes the place of whichever had its hash. */
  keep(word: string, ids: readonly number[]): void {
    if (word.length > LONGEST_WORD) return;
    if (1 + Math.ceil(word.length / 2) + ids.length > ENTRY) return void this.#long.set(word, ids);
    const entries = this.#entries;
    let place = placeOf(word);
    entries[place++] = (word.length << 8) | ids.length;
    for (let at = 0; at < word.length; at += 2) entries[place++] = pairAt(word, at);
    for (const id of ids) entries[place++] = id;
  }

  #copyShort(ids: number[], word: string): boolean {
    const entries = this.#entries;
    let place = placeOf(word);
    const lengths = entries[place++] ?? 0;
    if (lengths >> 8 !== word.length) return false;
    for (let at = 0; at < word.length; at += 2) if (entries[place++] !== pairAt(word, at)) return false;
    for (let left = lengths & 0xff; left > 0; left--) ids.push(entries[place++] ?? 0);
    return true;
  }
}

function placeOf(word: string): number {
  let hash = EMPTY_HASH;
  for (let at = 0; at < word.length; at++) hash = extended(hash, word.charCodeAt(at));
  return ENTRY * ((hash ^ (hash >>> 15)) & (ENTRIES - 1));
}
