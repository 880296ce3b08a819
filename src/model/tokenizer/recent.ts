import { compact } from "../../jinja/text/compact.ts";

/** What an entry costs besides its key, in characters. */
const PER_ENTRY = 60;

/** Keeps the values of the texts that were used lately, in two generations of at most `budget` characters. */
export class Recent<Value> {
  readonly #budget: number;
  readonly #blank: () => Value;
  #young = new Map<string, Value>();
  #old = new Map<string, Value>();
  #used = 0;

  constructor(budget: number, blank: () => Value) {
    this.#budget = budget;
    this.#blank = blank;
  }

  /** A new text gets a blank value, and is added to `missing` for the caller to fill in. */
  get(text: string, missing: [string, Value][]): Value {
    let value = this.#young.get(text);
    if (value) return value;
    value = this.#old.get(text);
    // A slice would keep its whole prompt alive.
    const own = compact(text);
    if (!value) missing.push([own, (value = this.#blank())]);
    this.#used += text.length + PER_ENTRY;
    if (this.#used > this.#budget) [this.#old, this.#young, this.#used] = [this.#young, new Map<string, Value>(), 0];
    if (text.length < this.#budget) this.#young.set(own, value);
    return value;
  }
}
