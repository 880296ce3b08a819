import { fail, unsupported } from "../errors.ts";
import type { Range } from "./ast.ts";

const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|N\{([^}]+)\}|([^]))/gu;

const SINGLE_ESCAPES: ReadonlyMap<string, string> = new Map([
  ["\n", ""],
  ["\\", "\\"],
  ["'", "'"],
  ['"', '"'],
  ["a", "\x07"],
  ["b", "\b"],
  ["f", "\f"],
  ["n", "\n"],
  ["r", "\r"],
  ["t", "\t"],
  ["v", "\v"],
]);

/** Python's shortest escape for a character: `\xe9`, `\u200b` or `\U0001f600`. */
export function hexEscape(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  if (hex.length <= 2) return `\\x${hex.padStart(2, "0")}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, "0")}` : `\\U${hex.padStart(8, "0")}`;
}

/** The value of the text between a literal's quotes. */
export function decodeString(body: string, range: Range): string {
  return body.replaceAll(ESCAPE, (escape: string, ...groups: (string | undefined)[]) => {
    const [octal, byte, short, long, name, other] = groups;
    if (name !== undefined) return unsupported(`the escape ${escape}`, range);
    if (other !== undefined) return decodeSingle(other, range);
    const code = octal === undefined ? Number.parseInt(byte ?? short ?? long ?? "", 16) : Number.parseInt(octal, 8);
    if (code > 0x10ffff) fail("syntax", `${escape} is not a Unicode character`, range);
    // Python keeps two halves apart where JavaScript joins them, and no tokenizer accepts either half.
    if (code >= 0xd800 && code <= 0xdfff) unsupported(`the surrogate escape ${escape}`, range);
    return String.fromCodePoint(code);
  });
}

function decodeSingle(character: string, range: Range): string {
  if ("xuUN".includes(character)) fail("syntax", `incomplete \\${character} escape`, range);
  // Jinja escapes non-ASCII characters before it decodes, so a backslash in front of one exposes that escape.
  if (character > "\x7f") return hexEscape(character);
  return SINGLE_ESCAPES.get(character) ?? `\\${character}`;
}
