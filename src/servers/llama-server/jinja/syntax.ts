// What Python's Jinja parses and llama.cpp's does not. The server cannot start with any of it, even in dead code.
import { walk } from "../../../jinja/syntax/walk.ts";
import type { Body, Node, Range } from "../../../jinja/syntax/ast.ts";
import { tokenize, type Token } from "../../../jinja/syntax/lexer.ts";

const KEYWORDS = new Set(["if", "elif", "else", "and", "or", "not", "in"]);

export interface Unparsable {
  readonly what: string;
  readonly at: Range;
}

function problemWith({ type, text, start, end }: Token, source: string): string | undefined {
  switch (type) {
    case "operator":
      return text === "//" || text === "**" ? `"${text}"` : undefined;
    case "integer":
    case "float":
      return /^\d+(?:\.\d+)?$/.test(text) ? undefined : `the number ${text}`;
    case "name":
      return /^\w+$/.test(text) ? undefined : "a name that is not ASCII";
    case "string":
      return text.match(/\\[^]/g)?.some((escape) => !/[ntrbfv\\'"]/.test(escape.slice(1)))
        ? "this string's escapes"
        : undefined;
    case "delimiter":
      return source.slice(start, end).includes("+") ? 'a "+" in a tag\'s delimiter' : undefined;
    default:
      return undefined;
  }
}

/** Spellings that leave no mark in the syntax tree. */
function problemBetween(token: Token, next: Token | undefined): string | undefined {
  if (token.type === "name" && KEYWORDS.has(token.text) && next?.text === "-") return `a "-" after "${token.text}"`;
  if (token.type === "delimiter" && token.text === "{%" && next?.text === "print") return 'the "print" tag';
  return token.type === "operator" && token.text === ":" && next?.text === "%}" ? 'a ":" before "%}"' : undefined;
}

export function firstUnparsable(source: string, body: Body): Unparsable | undefined {
  let found = amongTokens(source);
  walk(body, (at) => {
    const what = problemIn(at, source);
    if (what) found ??= { what, at };
  });
  return found;
}

function amongTokens(source: string): Unparsable | undefined {
  const tokens = tokenize(source);
  let end = 0;
  for (const [index, token] of tokens.entries()) {
    // A raw block's tags lie between tokens, where only comments and whitespace are otherwise.
    const skipped = source.slice(end, token.start).replaceAll(/\{#[^]*?(?:#\}|$)/g, "");
    if (skipped.includes("{%")) return { what: 'the "raw" tag', at: { start: end, end: token.start } };
    const problem = problemWith(token, source) ?? problemBetween(token, tokens[index + 1]);
    if (problem) return { what: problem, at: token };
    end = token.end;
  }
  return undefined;
}

function problemIn(node: Node, source: string): string | false {
  switch (node.type) {
    case "With":
    case "Block":
      return `the "${node.type.toLowerCase()}" tag`;
    case "Load":
      return `the "${node.tag}" tag`;
    case "For":
      if (
        node.iterable.type === "Tuple" &&
        !source.slice(node.target.end, node.iterable.items[0]?.start).includes("(")
      ) {
        return "a loop over a tuple without brackets";
      }
      return node.recursive && "a recursive loop";
    case "Test": {
      const [argument] = node.args.positional;
      return (
        !!argument &&
        !source.slice(node.nameRange.end, argument.start).includes("(") &&
        "a test's argument without brackets"
      );
    }
    case "Filter":
      return (
        node.operand.type === "Test" &&
        !source.slice(node.operand.end, node.nameRange.start).includes(")") &&
        "a filter after a test"
      );
    case "FilterBlock":
      return node.filter.type === "Filter" && node.filter.operand.type !== "BlockText" && "a block with two filters";
    case "Unary":
      return !/^[-+]\d/.test(source.slice(node.start, node.start + 2)) && "a sign before anything but a number";
    case "Tuple":
    case "TupleTarget":
      return (node.items.length < 2 || /,\s*\)?$/.test(source.slice(node.start, node.end))) && "this tuple";
    default:
      return false;
  }
}
