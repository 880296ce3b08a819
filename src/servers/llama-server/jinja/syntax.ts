// What Python's Jinja parses and llama.cpp's does not. The server cannot start with any of it, even in dead code.
import { fail } from "../../../jinja/errors.ts";
import type { Node, Range } from "../../../jinja/syntax/ast.ts";
import { tokenize, type Token } from "../../../jinja/syntax/lexer.ts";

function unparsable(what: string, at: Range): never {
  return fail("syntax", `llama-server does not start with this template: its Jinja cannot parse ${what}`, at);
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

export function checkTokens(source: string): void {
  let end = 0;
  for (const token of tokenize(source)) {
    // A raw block's tags lie between tokens, where only comments and whitespace are otherwise.
    const skipped = source.slice(end, token.start).replaceAll(/\{#[^]*?(?:#\}|$)/g, "");
    if (skipped.includes("{%")) unparsable('the "raw" tag', { start: end, end: token.start });
    const problem = problemWith(token, source);
    if (problem) unparsable(problem, token);
    end = token.end;
  }
}

export function checkNode(node: Node, source: string): void {
  const problem = problemIn(node, source);
  if (problem) unparsable(problem, node);
}

function problemIn(node: Node, source: string): string | false {
  switch (node.type) {
    case "With":
    case "Block":
      return `the "${node.type.toLowerCase()}" tag`;
    case "Load":
      return `the "${node.tag}" tag`;
    case "For":
      return node.recursive && "a recursive loop";
    case "Unary":
      return !/^[-+]\d/.test(source.slice(node.start, node.start + 2)) && "a sign before anything but a number";
    case "Tuple":
    case "TupleTarget":
      return (node.items.length < 2 || /,\s*\)?$/.test(source.slice(node.start, node.end))) && "this tuple";
    default:
      return false;
  }
}
