import { fail, pastLimit, reported, unsupported } from "../errors.ts";
import { TEMPLATE_LIMITS } from "../limits.ts";
import { quote } from "../visible.ts";
import { skipSpace, skipSpaceBack, SPACE } from "../text/whitespace.ts";
import type { Range } from "./ast.ts";

export interface Token extends Range {
  readonly type: "text" | "delimiter" | "operator" | "name" | "string" | "integer" | "float" | "end";
  /** As written, except that a delimiter comes without its whitespace control. */
  readonly text: string;
}

const TAG_START = /\{[{%#][-+]?/g;
const RAW_START = new RegExp(`${SPACE}*raw${SPACE}*-?%\\}`, "y");
const RAW_END = new RegExp(`\\{%[-+]?${SPACE}*endraw${SPACE}*[-+]?%\\}`, "g");
const COMMENT_END = /[-+]?#\}/g;
const STATEMENT_END = /[-+]?%\}/y;
const OUTPUT_END = /-?\}\}/y;

const DIGITS = String.raw`\d+(?:_\d+)*`;
const WORDS: readonly (readonly [Token["type"], RegExp])[] = [
  ["float", new RegExp(`(?<!\\.)${DIGITS}(?:(?:\\.${DIGITS})?e[-+]?${DIGITS}|\\.${DIGITS})`, "iy")],
  ["integer", /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy],
  ["name", /[\p{XID_Start}_]\p{XID_Continue}*/uy],
  ["string", /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy],
  ["operator", /\/\/|\*\*|[=!<>]=|[-+/*%~[\](){}<>=.:|,;]/y],
];

const CLOSING: ReadonlyMap<string, string> = new Map([
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
]);

/** Splits a template as Jinja does with `trim_blocks` and `lstrip_blocks`, up to a token `end`. Throws a `TemplateError`. */
export function tokenize(source: string): Token[] {
  try {
    return new Lexer(source.endsWith("\n") ? source.slice(0, -1) : source).run();
  } catch (error) {
    throw reported(error, source);
  }
}

class Lexer {
  readonly #source: string;
  readonly #tokens: Token[] = [];
  #offset = 0;

  constructor(source: string) {
    this.#source = source;
  }

  run(): Token[] {
    for (let tag = this.#find(TAG_START); tag; tag = this.#find(TAG_START)) {
      this.#textBefore(tag);
      this.#offset = tag.end;
      const opening = tag.text.slice(0, 2);
      const raw = opening === "{%" ? this.#find(RAW_START) : undefined;
      if (raw) this.#raw(tag, raw);
      else if (opening === "{#") this.#comment(tag);
      else this.#code({ ...tag, text: opening }, opening === "{%" ? STATEMENT_END : OUTPUT_END);
    }
    const end = this.#source.length;
    this.#textUntil(end);
    this.#tokens.push({ type: "end", text: "", start: end, end });
    return this.#tokens;
  }

  #find(pattern: RegExp, type: Token["type"] = "delimiter"): Token | undefined {
    pattern.lastIndex = this.#offset;
    if (this.#tokens.length > TEMPLATE_LIMITS.tokens) pastLimit("tokens", this.#tokens.at(-1));
    const match = pattern.exec(this.#source);
    return match ? { type, text: match[0], start: match.index, end: pattern.lastIndex } : undefined;
  }

  #textUntil(end: number): void {
    const start = this.#offset;
    if (end > start) this.#tokens.push({ type: "text", text: this.#source.slice(start, end), start, end });
  }

  #textBefore(tag: Token): void {
    const spaceStart = skipSpaceBack(this.#source, tag.start, this.#offset);
    const control = tag.text[2];
    if (control === "-") return this.#textUntil(spaceStart);
    if (control === "+" || tag.text[1] === "{") return this.#textUntil(tag.start);
    const newline = this.#source.slice(spaceStart, tag.start).lastIndexOf("\n");
    const startsLine = newline !== -1 || spaceStart === 0 || this.#source[spaceStart - 1] === "\n";
    return this.#textUntil(startsLine ? spaceStart + newline + 1 : tag.start);
  }

  #skipPast(closing: Token, trimsNewline: boolean): void {
    const control = closing.text.at(-3);
    this.#offset = closing.end;
    if (control === "-") this.#offset = skipSpace(this.#source, closing.end);
    else if (control !== "+" && trimsNewline && this.#source[closing.end] === "\n") this.#offset++;
  }

  #comment(tag: Token): void {
    const closing = this.#find(COMMENT_END);
    if (closing) this.#skipPast(closing, true);
    else if (this.#offset < this.#source.length) fail("syntax", "this comment is never closed with #}", tag);
  }

  #raw(tag: Token, opening: Token): void {
    this.#skipPast(opening, false);
    const closing = this.#find(RAW_END);
    if (closing) {
      this.#textBefore(closing);
      this.#skipPast(closing, true);
    } else if (this.#offset < this.#source.length) fail("syntax", "this raw block is never closed with endraw", tag);
  }

  #code(opening: Token, end: RegExp): void {
    this.#tokens.push(opening);
    const brackets: string[] = [];
    while ((this.#offset = skipSpace(this.#source, this.#offset)) < this.#source.length) {
      const closing = brackets.length === 0 ? this.#find(end) : undefined;
      if (closing) {
        this.#tokens.push({ ...closing, text: closing.text.slice(-2) });
        return this.#skipPast(closing, end === STATEMENT_END);
      }
      const token = this.#word();
      if (token.type === "operator") balance(brackets, token);
      // Python would treat it as the same variable as its plain spelling.
      if (token.type === "name" && token.text !== token.text.normalize("NFKC")) {
        unsupported(`the name ${quote(token.text)}, which has a compatibility character,`, token);
      }
      this.#tokens.push(token);
      this.#offset = token.end;
    }
  }

  #word(): Token {
    for (const [type, pattern] of WORDS) {
      const token = this.#find(pattern, type);
      if (token) return token;
    }
    const character = String.fromCodePoint(this.#source.codePointAt(this.#offset) ?? 0);
    const problem = `'"`.includes(character) ? "this string is never closed" : `unexpected ${quote(character)}`;
    return fail("syntax", problem, { start: this.#offset, end: this.#offset + character.length });
  }
}

function balance(brackets: string[], token: Token): void {
  const closing = CLOSING.get(token.text);
  if (closing) brackets.push(closing);
  else if (")]}".includes(token.text)) {
    const expected = brackets.pop();
    if (expected !== token.text) {
      fail("syntax", `unexpected "${token.text}"${expected ? `, expected "${expected}"` : ""}`, token);
    }
  }
}
