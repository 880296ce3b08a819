// Strings are UTF-8 bytes there, and only ASCII has case or is whitespace.
import { spend } from "../../../jinja/budget.ts";
import { replace, split, splitFromEnd, strip } from "../../../jinja/text/split.ts";
import { concat, enclose, join, plain, repeat, scan, slice, spell, substitute } from "../../../jinja/text/str.ts";
import type { Str } from "../../../jinja/text/str.ts";
import { Float } from "../../../jinja/json.ts";
import type { Native } from "../../../jinja/values/functions.ts";
import { isTruthy, Undefined, type Value } from "../../../jinja/values/value.ts";
import { loosely, positional } from "./arguments.ts";
import { asInt, asString, cannot, kindOf, textFor } from "./values.ts";

const BLANKS = " \t\n\v\f\r";

export const byteLength = (str: Str): number => Buffer.byteLength(scan(str));

/** A character that is cut in two becomes U+FFFD, as it does in the server's reply. */
export function sliceBytes(str: Str, start: number, end: number): Str {
  const bytes = Buffer.from(scan(str));
  const offset = bytes.toString("utf8", 0, start).length;
  const text = bytes.toString("utf8", start, Math.max(start, end));
  return plain(str).startsWith(text, offset) ? slice(str, offset, offset + text.length) : text;
}

export function stepBytes(str: Str, pick: (bytes: number[]) => number[]): Str {
  return Buffer.from(pick([...Buffer.from(spell(str))])).toString();
}

const upper = (str: Str): Str => substitute(str, /[a-z]+/g, (letters) => letters.toUpperCase());
const lower = (str: Str): Str => substitute(str, /[A-Z]+/g, (letters) => letters.toLowerCase());
const raising = (initials: RegExp): Native => ofText((str) => substitute(lower(str), initials, (a) => a.toUpperCase()));

function ofText(run: (str: Str) => Value): Native {
  return (self) => run(asString(self));
}

function stripping(sides: "both" | "start" | "end"): Native {
  return loosely("chars", (self, chars) =>
    strip(asString(self), chars instanceof Undefined ? BLANKS : textFor(chars), sides),
  );
}

/** With no separator it splits at each single space. */
function splitting(run: typeof splitFromEnd): Native {
  return positional(0, 2, (self, separator = " ", limit = -1) => run(asString(self), textFor(separator), asInt(limit)));
}

const replacing = positional(2, 3, (self, old, replacement, count = -1) => {
  if (asInt(count) > 0) cannot('give "replace" a count');
  if (plain(asString(old)) === "") cannot("replace an empty string: the server hangs");
  return replace(asString(self), asString(old), asString(replacement));
});

/** Leading empty lines are lost. */
const indent = loosely("width first blank", (self, width, first, blank) => {
  const kind = kindOf(width);
  const margin = kind === "string" ? asString(width) : repeat(" ", kind === "int" ? asInt(width) : 4);
  const text = scan(asString(self));
  const lines = split(asString(self), "\n");
  if (text === "" || text.endsWith("\n")) lines.pop();
  spend(lines.length);
  const start = isTruthy(first) ? 0 : lines.findIndex((line) => plain(line) !== "");
  const indented = (start === -1 ? [] : lines.slice(start)).map((line, index) =>
    (index === 0 ? isTruthy(first) : plain(line) !== "" || isTruthy(blank)) ? concat(margin, line) : line,
  );
  const body = join(indented, "\n");
  return text.endsWith("\n") ? enclose(body, "\n", isTruthy(blank) ? margin : "") : body;
});

/** Both read as much of a number as the text starts with. */
const toInt = loosely("default base", (self, fallback, base) => {
  const value = Number.parseInt(scan(asString(self)), base instanceof Undefined ? 10 : asInt(base));
  return value === (value | 0) ? value | 0 : fallback instanceof Undefined ? 0 : fallback;
});

const toFloat = loosely("default", (self, fallback) => {
  const value = Number.parseFloat(scan(asString(self)));
  return Number.isNaN(value) && !(fallback instanceof Undefined) ? fallback : new Float(value || 0);
});

export const STRING_FUNCTIONS: Record<string, Native> = {
  upper: ofText(upper),
  lower: ofText(lower),
  title: raising(/(?<![^ \t-\r])[a-z]/g),
  capitalize: raising(/^[a-z]/g),
  strip: stripping("both"),
  lstrip: stripping("start"),
  rstrip: stripping("end"),
  length: ofText(byteLength),
  startswith: (self, [prefix = null]) => scan(asString(self)).startsWith(plain(asString(prefix))),
  endswith: (self, [suffix = null]) => scan(asString(self)).endsWith(plain(asString(suffix))),
  split: splitting(split),
  rsplit: splitting(splitFromEnd),
  replace: replacing,
  int: toInt,
  float: toFloat,
  string: (self) => self,
  safe: (self) => self,
  indent,
  join: () => cannot('call "join" on a string'),
};
