import { readJson } from "../../chat/json.ts";

// Each reader gives `undefined` for text that is not a value in its spelling.

/** The JSON object, list or string that `text` starts with, and the text after it. */
export function readLeadingJson(text: string): { value: unknown; rest: string } {
  // Counting brackets, unlike a parser's recursion, takes any depth that a template writes.
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"|[[\]{}]/gs)) {
    if (token.length === 1) depth += "[{".includes(token) ? 1 : -1;
    const end = index + token.length;
    if (depth <= 0) return { value: readJson(text.slice(0, end)), rest: text.slice(end) };
  }
  return { value: undefined, rest: text };
}

const PYTHON_TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[a-z_][\w.]*\s*[(=]?|\)/gi;
const PYTHON_WORDS = new Map([
  ["True", "true"],
  ["False", "false"],
  ["None", "null"],
  [")", "}}"],
]);

/** A Python literal, in which `f(k=1)` reads as `{"name": "f", "arguments": {"k": 1}}`. */
export function readPython(text: string): unknown {
  return readJson(text.replaceAll(PYTHON_TOKEN, pythonTokenAsJson));
}

function pythonTokenAsJson(token: string): string {
  if (/^["']/.test(token)) return `"${token.slice(1, -1).replaceAll(/\\.|"/g, pythonEscapeAsJson)}"`;
  const name = token.slice(0, -1).trim();
  if (token.endsWith("(")) return `{"name": "${name}", "arguments": {`;
  if (token.endsWith("=")) return `"${name}":`;
  return PYTHON_WORDS.get(token.trim()) ?? token;
}

function pythonEscapeAsJson(escape: string): string {
  return { '"': '\\"', "\\'": "'", "\\x": "\\u00" }[escape] ?? escape;
}

/** JSON with unquoted keys, and with strings that stand raw between two `delimiter`s. Its other values stay text. */
export function readBareKeyJson(text: string, delimiter: string): unknown {
  const pieces = text
    .split(delimiter)
    .map((piece, index) => (index % 2 === 1 ? JSON.stringify(piece) : piece.replaceAll(/[\w.+-]+/g, '"$&"')));
  return readJson(pieces.join(""));
}
