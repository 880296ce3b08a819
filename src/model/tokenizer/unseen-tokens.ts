import type { TokenRule } from "./settings.ts";

/** Fewer added tokens cost the library less than the further loads that leaving them out would cause. */
const MANY = 1000;

/** The added tokens that no text has held so far. One that is matched before normalizing cannot then have mattered. */
export class UnseenTokens {
  readonly #contents = new Set<string>();
  /** By first character. */
  readonly #lengths = new Map<string, Set<number>>();

  constructor(tokens: readonly TokenRule[]) {
    if (tokens.length < MANY) return;
    for (const { content } of tokens) this.#contents.add(content);
    for (const { content, normalized } of tokens) if (normalized) this.#contents.delete(content);
    for (const content of this.#contents) {
      const first = content.charAt(0);
      this.#lengths.set(first, (this.#lengths.get(first) ?? new Set<number>()).add(content.length));
    }
  }

  has(content: string): boolean {
    return this.#contents.has(content);
  }

  /** Says whether `text` holds any, which then count as seen. */
  see(text: string): boolean {
    const { size } = this.#contents;
    for (let start = 0; size > 0 && start < text.length; start++) {
      const lengths = this.#lengths.get(text.charAt(start));
      if (lengths) for (const length of lengths) this.#contents.delete(text.slice(start, start + length));
    }
    return this.#contents.size < size;
  }
}
