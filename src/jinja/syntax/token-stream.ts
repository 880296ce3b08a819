import { fail, pastLimit } from "../errors.ts";
import { TEMPLATE_LIMITS } from "../limits.ts";
import { positionAt } from "../position.ts";
import { quote } from "../visible.ts";
import type { Range } from "./ast.ts";
import { tokenize, type Token } from "./lexer.ts";

/** The parser's place in the tokens. A symbol is a delimiter, an operator or a keyword. */
export class TokenStream {
  readonly #source: string;
  readonly #tokens: readonly Token[];
  #index = 0;
  #nesting = 0;

  constructor(source: string) {
    this.#source = source;
    this.#tokens = tokenize(source);
  }

  lineOf(token: Token): number {
    return positionAt(this.#source, token.start).line;
  }

  peek(ahead = 0): Token {
    return this.#tokens[Math.min(this.#index + ahead, this.#tokens.length - 1)] as Token;
  }

  next(): Token {
    const token = this.peek();
    if (token.type !== "end") this.#index++;
    return token;
  }

  at(symbol: string, ahead = 0): boolean {
    const token = this.peek(ahead);
    return token.text === symbol && token.type !== "text";
  }

  skip(symbol: string): boolean {
    const found = this.at(symbol);
    if (found) this.#index++;
    return found;
  }

  skipAny<Text extends string>(symbols: readonly Text[]): Text | undefined {
    return symbols.find((symbol) => this.skip(symbol));
  }

  expect(symbol: string): void {
    if (!this.skip(symbol)) this.unexpected(`"${symbol}"`);
  }

  name(): string {
    return this.peek().type === "name" ? this.next().text : this.unexpected("a name");
  }

  unexpected(expected: string): never {
    const token = this.peek();
    const found = token.type === "end" ? "the end of the template" : quote(token.text, 30);
    return fail("syntax", `expected ${expected}, found ${found}`, token);
  }

  /** From `start` to the end of the last token read. */
  since(start: number): Range {
    return { start, end: this.peek(-1).end };
  }

  nested<Result>(parse: () => Result): Result {
    if (++this.#nesting > TEMPLATE_LIMITS.nesting) pastLimit("nesting", this.peek());
    const result = parse();
    this.#nesting--;
    return result;
  }

  /** Items with commas between them, and perhaps after them, up to and including `closing`. */
  listUntil<Item>(closing: string, parseItem: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.skip(closing)) {
      items.push(parseItem());
      if (!this.at(closing) && !this.skip(",")) this.unexpected(`"," or "${closing}"`);
    }
    return items;
  }
}
