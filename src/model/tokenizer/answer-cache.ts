import { cacheEntry, cacheIsOn, type CacheEntry } from "../cache.ts";
import { sha256 } from "../hash.ts";
import type { Answer, Question } from "./backend.ts";

/** Of JSON text, for one tokenizer: room for some thousands of prompts. */
const MAX_LENGTH = 8_000_000;

/** A tokenizer's recent answers, kept between runs so that a run which asks nothing new loads nothing. */
export class AnswerCache {
  readonly #entry: CacheEntry<[string, string][]> | undefined;
  /** As JSON, by the hash of the question, the least recently used first. */
  readonly #answers = new Map<string, string>();
  #length = 0;
  #changed = false;

  constructor(tokenizerKey: string) {
    this.#entry = cacheEntry("tokens", [tokenizerKey]);
    for (const [key, json] of this.#entry?.read() ?? []) this.#keep(key, json);
  }

  async answer(question: Question, compute: () => Promise<Answer>): Promise<Answer> {
    // Calls that run side by side share a tokenizer, and may differ in this.
    if (!this.#entry || !cacheIsOn()) return compute();
    const key = sha256(JSON.stringify(question));
    const known = this.#answers.get(key);
    const answer = known === undefined ? await compute() : (JSON.parse(known) as Answer);
    this.#keep(key, known ?? JSON.stringify(answer));
    this.#changed ||= known === undefined;
    return answer;
  }

  async save(): Promise<void> {
    if (this.#changed) await this.#entry?.write([...this.#answers]);
  }

  #keep(key: string, json: string): void {
    if (!this.#answers.delete(key)) this.#length += json.length;
    this.#answers.set(key, json);
    if (this.#length <= MAX_LENGTH) return;
    for (const [oldest, { length }] of this.#answers) {
      if (this.#length <= MAX_LENGTH / 2) break;
      this.#answers.delete(oldest);
      this.#length -= length;
    }
  }
}
