import { ascend, descend, spend } from "../budget.ts";
import { Float } from "../json.ts";
import { hexEscape } from "../syntax/string-literal.ts";
import { enclose, join, scan, stamp, substitute, type Str } from "../text/str.ts";
import { floatRepr } from "./floats.ts";
import { wide } from "./numbers.ts";
import { Instance, isList, Markup, Sourced, strOf, Undefined, type Scalar, type Value } from "./value.ts";

const UNPRINTABLE = String.raw`[^\P{Z} ]|\p{C}`;
const IN_SINGLE_QUOTES = new RegExp(String.raw`['\\]|${UNPRINTABLE}`, "gu");
const IN_DOUBLE_QUOTES = new RegExp(String.raw`\\|${UNPRINTABLE}`, "gu");
const REPR_ESCAPES: Readonly<Record<string, string>> = {
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "'": "\\'",
  "\\": "\\\\",
};
const HTML_ESCAPES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  "'": "&#39;",
  '"': "&#34;",
};

export function isPrintable(text: string): boolean {
  return !new RegExp(UNPRINTABLE, "u").test(text);
}

/** Python's `str()`. */
export function toStr(value: Value): Str {
  return strOf(value) ?? (value instanceof Undefined ? "" : repr(value));
}

/** As `toStr`, but markup stays markup. */
export function toSoftStr(value: Value): Str | Markup {
  return value instanceof Markup ? value : toStr(value);
}

export function repr(value: Value): Str {
  spend(2);
  if (value instanceof Sourced) return stamp(scalarRepr(value.value), value.origin);
  if (value instanceof Markup) return enclose("Markup(", repr(value.str), ")");
  if (isList(value) || value instanceof Instance) {
    descend();
    return ascend(isList(value) ? enclose("[", join(value.map(repr), ", "), "]") : value.repr(repr));
  }
  const str = strOf(value);
  return str === undefined ? scalarRepr(value as Scalar) : stringRepr(str);
}

/** By the letter that asks for each in a format. */
export const CONVERSIONS: Readonly<Record<string, (value: Value) => Str>> = { s: toStr, r: repr, a: asciiRepr };

function asciiRepr(value: Value): Str {
  return substitute(repr(value), /\P{ASCII}/gu, hexEscape);
}

export function scalarRepr(value: Scalar): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (value instanceof Float) return floatRepr(value.value);
  return String(typeof value === "bigint" ? wide(value) : value);
}

function stringRepr(str: Str): Str {
  const text = scan(str);
  spend(text.length / 2);
  const [quote, escaped] =
    text.includes("'") && !text.includes('"') ? ['"', IN_DOUBLE_QUOTES] : ["'", IN_SINGLE_QUOTES];
  const body = substitute(str, escaped, (character) => REPR_ESCAPES[character] ?? hexEscape(character));
  return enclose(quote, body, quote);
}

/** Escapes for HTML anything that is not markup already. */
export function escapeHtml(value: Value): Str {
  if (value instanceof Markup) return value.str;
  return substitute(toStr(value), /[&<>'"]/g, (character) => HTML_ESCAPES[character] ?? character);
}
