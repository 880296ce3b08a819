/** What an entry costs besides its key, in characters. */
const PER_ENTRY = 60;

/** Keeps the values of the texts that were used lately, in two generations of at most `budget` characters. */
export class Recent<Value> {
  readonly #budget: number;
  #young = new Map<string, Value>();
  #old = new Map<string, Value>();
  #used = 0;

  constructor(budget: number) {
    this.#budget = budget;
  }

  get(text: string): Value | undefined {
    const young = this.#young.get(text);
    if (young) return young;
    const old = this.#old.get(text);
    return old && this.set(text, old);
  }

  set(text: string, value: Value): Value {
    if (text.length >= this.#budget) return value;
    this.#used += text.length + PER_ENTRY;
    if (this.#used > this.#budget) [this.#old, this.#young, this.#used] = [this.#young, new Map<string, Value>(), 0];
    // A slice would keep its whole prompt alive, and this makes a copy.
    this.#young.set(` ${text}`.slice(1), value);
    return value;
  }
}
