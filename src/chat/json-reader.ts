// `JSON.parse` cannot tell 1.0 from 1, rounds big integers and reorders keys, and `chatgate/template` has no dependency.
import { orderedObject, type Json } from "../jinja/json.ts";
import { positionAt } from "../jinja/position.ts";
import { ChatgateError } from "./errors.ts";
import { REQUEST_LIMITS } from "./limits.ts";

const SPACE = /[ \t\r\n]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const WORD = /true|false|null/y;
const UNESCAPED = /[^"\\\0-\x1f]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const BACKSLASH = 0x5c;
/** V8 copies a slice this short, so it holds nothing else in memory. */
const SHORT = 12;

function isEscaped(text: string, at: number): boolean {
  let start = at;
  while (text.charCodeAt(start - 1) === BACKSLASH) start--;
  return (at - start) % 2 === 1;
}

function isShortAndPlain(text: string, start: number, end: number): boolean {
  if (end - start > SHORT) return false;
  for (let at = start; at < end; at++)
    if (text.charCodeAt(at) < 0x20 || text.charCodeAt(at) === BACKSLASH) return false;
  return true;
}

/** Reads one text of strict JSON, once. */
export class JsonReader {
  readonly #text: string;
  readonly #numberFrom: (literal: string) => Json;
  #offset = 0;

  constructor(text: string, numberFrom: (literal: string) => Json) {
    this.#text = text;
    this.#numberFrom = numberFrom;
  }

  read(): Json {
    const value = this.#value(0);
    return this.#peek() === undefined ? value : this.#unexpected("end of file");
  }

  #value(depth: number): Json {
    const first = this.#peek();
    if (first === '"') return this.#string();
    if (first === "[" || first === "{") {
      if (depth >= REQUEST_LIMITS.depth) this.#fail(`nested deeper than the limit of ${REQUEST_LIMITS.depth} levels`);
      if (first === "[") return this.#items("]", () => this.#value(depth + 1));
      return orderedObject(this.#items("}", () => [this.#key(), this.#value(depth + 1)] as const));
    }
    const start = this.#offset;
    if (this.#skip(NUMBER)) return this.#numberFrom(this.#text.slice(start, this.#offset));
    if (!this.#skip(WORD)) this.#unexpected("value");
    return first === "n" ? null : first === "t";
  }

  /** From an opening bracket to just after its closing one. */
  #items<Item>(closing: string, readItem: () => Item): Item[] {
    const items: Item[] = [];
    this.#offset++;
    if (this.#take(closing)) return items;
    do items.push(readItem());
    while (this.#take(","));
    return this.#take(closing) ? items : this.#unexpected(`comma or "${closing}"`);
  }

  #key(): string {
    const key = this.#peek() === '"' ? this.#string() : this.#unexpected("property name in double quotes");
    return this.#take(":") ? key : this.#unexpected("colon");
  }

  #string(): string {
    const valid = this.#validString(this.#offset++);
    if (valid !== undefined) return valid;
    do this.#skip(UNESCAPED);
    while (this.#skip(ESCAPE));
    const last = this.#text[this.#offset];
    if (last === "\\") this.#fail("invalid escape in a string; a backslash is written \\\\");
    return this.#fail("a line break or control character in a string must be escaped");
  }

  #validString(start: number): string | undefined {
    const text = this.#text;
    let end = text.indexOf('"', start + 1);
    while (end !== -1 && isEscaped(text, end)) end = text.indexOf('"', end + 1);
    if (end === -1) return undefined;
    try {
      const value = isShortAndPlain(text, start + 1, end)
        ? text.slice(start + 1, end)
        : (JSON.parse(text.slice(start, end + 1)) as string);
      this.#offset = end + 1;
      return value;
    } catch {
      return undefined;
    }
  }

  #skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.#offset;
    const found = pattern.test(this.#text);
    if (found) this.#offset = pattern.lastIndex;
    return found;
  }

  /** The next character that is no space. */
  #peek(): string | undefined {
    if (this.#text.charCodeAt(this.#offset) <= 0x20) this.#skip(SPACE);
    return this.#text[this.#offset];
  }

  #take(character: string): boolean {
    const found = this.#peek() === character;
    if (found) this.#offset++;
    return found;
  }

  #unexpected(wanted: string): never {
    const isComment = ["//", "/*"].some((start) => this.#text.startsWith(start, this.#offset));
    return this.#fail(isComment ? "JSON allows no comments" : `${wanted} expected`);
  }

  #fail(problem: string): never {
    const text = this.#text;
    const { line, column } = positionAt(text, this.#offset);
    const cause = text.slice(this.#offset).trim() === "" ? "the text ends early; is it empty or truncated?" : problem;
    throw new ChatgateError(`invalid JSON at ${text.includes("\n") ? `line ${line}, ` : ""}column ${column}: ${cause}`);
  }
}
