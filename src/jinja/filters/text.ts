import { COST, spend } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import { MARKUP_METHODS, STRING_METHODS } from "../methods/strings.ts";
import { add, multiply, OPERATORS } from "../runtime/operators.ts";
import { countCodePoints, sliceCodePoints } from "../text/code-points.ts";
import { replace, splitFromEnd, splitLines, strip } from "../text/split.ts";
import { concat, enclose, join, plain, rewrite, spell, substitute, type Str } from "../text/str.ts";
import { SPACE } from "../text/whitespace.ts";
import { Dict } from "../values/dict.ts";
import { takes, type Native } from "../values/functions.ts";
import { escapeHtml, toSoftStr, toStr } from "../values/print.ts";
import { isIterable, lengthOf, listOf, refuseBytes, Tuple, unpack } from "../values/sequences.ts";
import { defined, expectInt, expectStr, isTruthy, like, Markup, NO_KEYWORDS, strOf } from "../values/value.ts";
import type { List, Value } from "../values/value.ts";

const WORD = new RegExp(`[^-({[<${SPACE.slice(1)}+`, "g");

/** A filter that prints its value, and calls a method on the text. */
function viaMethod(name: string): (value: Value, ...args: List) => Value {
  const onText = STRING_METHODS.get(name) as Native<Str>;
  const onMarkup = MARKUP_METHODS.get(name) as Native<Markup>;
  return (value, ...args) =>
    value instanceof Markup ? onMarkup(value, args, NO_KEYWORDS) : onText(toStr(value), args, NO_KEYWORDS);
}

const center = viaMethod("center");
const trim = viaMethod("strip");

function titleWords(text: string): string {
  return spell(text).replaceAll(WORD, (word) => {
    spend(COST.object);
    const [first = ""] = word;
    return first.toUpperCase() + word.slice(first.length).toLowerCase();
  });
}

function indent(value: Value, width: Value = 4, first: Value = false, blank: Value = false): Value {
  if (width instanceof Markup) unsupported("indenting with markup");
  const margin = strOf(width) ?? expectStr(multiply(" ", width));
  const lines = splitLines(concat(expectStr(defined(value)), "\n")).map((line, index) =>
    (index === 0 ? isTruthy(first) : isTruthy(blank) || plain(line) !== "") ? concat(margin, line) : line,
  );
  return like(value, join(lines, "\n"));
}

function truncate(
  value: Value,
  limit: Value = 255,
  killWords: Value = false,
  end: Value = "...",
  leeway: Value = null,
) {
  const [length, spare] = [expectInt(limit), expectInt(leeway ?? 5)];
  if (length < lengthOf(end) || spare < 0)
    fail("value", "the length is shorter than the ending, or the leeway negative");
  if (lengthOf(value) <= length + spare) return value;
  const head = sliceCodePoints(expectStr(value), 0, length - countCodePoints(expectStr(end)));
  return add(like(value, isTruthy(killWords) ? head : (splitFromEnd(head, " ", 1)[0] as Str)), end);
}

function percentEncode(value: Value, inQuery: boolean): Str {
  refuseBytes('"urlencode"', value);
  return substitute(toStr(value), inQuery ? /[^\w.~-]/gu : /[^\w.~/-]/gu, (character) => {
    if (!character.isWellFormed()) fail("value", "a lone surrogate cannot be encoded");
    spend(COST.object);
    if (inQuery && character === " ") return "+";
    // `encodeURIComponent` spares a few characters that Python does not.
    return "!'()*".includes(character)
      ? `%${character.charCodeAt(0).toString(16).toUpperCase()}`
      : encodeURIComponent(character);
  });
}

function urlencode(value: Value): Str {
  if (strOf(value) !== undefined || !isIterable(value)) return percentEncode(value, false);
  const pairs = value instanceof Dict ? value.entries() : listOf(value).map((pair) => unpack(pair, 2));
  return join(
    pairs.map(([key = null, item = null]) => enclose(percentEncode(key, true), "=", percentEncode(item, true))),
    "&",
  );
}

const escape = takes("", (value) => new Markup(escapeHtml(value)));

export const TEXT_FILTERS: Record<string, Native> = {
  string: takes("", toSoftStr),
  trim: takes("chars?", (value, chars = null) =>
    typeof value === "string" && chars === null ? strip(value, undefined, "both") : trim(value, chars),
  ),
  upper: takes("", viaMethod("upper")),
  lower: takes("", viaMethod("lower")),
  capitalize: takes("", viaMethod("capitalize")),
  center: takes("width?", (value, width = 80) => center(value, width)),
  title: takes("", (value) => rewrite(toStr(value), titleWords)),
  replace: takes("old new count?", (value, old, replacement, count = null) =>
    replace(toStr(value), toStr(old), toStr(replacement), expectInt(count ?? -1)),
  ),
  format: (value, args, keywords) => {
    if (args.length > 0 && keywords.size > 0) fail("type", "cannot take positional and keyword arguments together");
    return OPERATORS["%"](toSoftStr(value), keywords.size > 0 ? Dict.from(keywords) : new Tuple(args));
  },
  indent: takes("width? first? blank?", indent),
  truncate: takes("length? killwords? end? leeway?", truncate),
  wordcount: takes("", (value) => spell(toStr(value)).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0),
  urlencode: takes("", urlencode),
  safe: takes("", (value) => new Markup(toStr(value))),
  escape,
  e: escape,
  forceescape: takes("", (value) => new Markup(escapeHtml(toStr(value)))),
};
