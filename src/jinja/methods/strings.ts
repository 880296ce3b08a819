import { COST, spend } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import { characterOf } from "../format/digits.ts";
import { capitalize, caseFold, isLower, isTitle, isUpper, lower, swapCase, title, upper } from "../text/case.ts";
import { characters, countCodePoints } from "../text/code-points.ts";
import { center, pad, zeroFill } from "../text/pad.ts";
import { findFirst, findLast, replace, separatorText, split, splitFromEnd, splitLines, strip } from "../text/split.ts";
import { splitWords, splitWordsFromEnd } from "../text/split.ts";
import { concat, join, plain, repeat, scan, slice, spell, type Str } from "../text/str.ts";
import { skipSpace } from "../text/whitespace.ts";
import { Dict } from "../values/dict.ts";
import { refused, table, takes, type Native, type Natives } from "../values/functions.ts";
import { escapeHtml, isPrintable } from "../values/print.ts";
import { listOf, Tuple } from "../values/sequences.ts";
import {
  bare,
  expectInt,
  expectStr,
  intOf,
  isList,
  isTruthy,
  like,
  Markup,
  strOf,
  type Value,
} from "../values/value.ts";
import { encode } from "./bytes.ts";
import { SEARCH_METHODS } from "./string-search.ts";

const optionalStr = (value: Value): Str | undefined => (value === null ? undefined : expectStr(value));

const stripper = (sides: "both" | "start" | "end") =>
  takes<Str>("chars? /", (str, chars = null) => strip(str, optionalStr(chars), sides));

const splitter = (bySeparator: typeof splitFromEnd, bySpace: typeof splitWordsFromEnd) =>
  takes<Str>("sep? maxsplit?", (str, separator = null, limit = -1) =>
    separator === null ? bySpace(str, expectInt(limit)) : bySeparator(str, expectStr(separator), expectInt(limit)),
  );

const padder = (align: (str: Str, width: number, fill: Str) => Str) =>
  takes<Str>("width fillchar? /", (str, width, fill = " ") => {
    if (countCodePoints(expectStr(fill)) !== 1) fail("type", "the fill must be exactly one character long");
    return align(str, expectInt(width), expectStr(fill));
  });

const partitioner = (fromEnd: boolean) =>
  takes<Str>("sep /", (str, separator) => {
    const [text, needle] = [scan(str), separatorText(expectStr(separator))];
    const at = (fromEnd ? findLast : findFirst)(text, needle);
    if (at === -1) return new Tuple(fromEnd ? ["", "", str] : [str, "", ""]);
    return new Tuple([
      slice(str, 0, at),
      like(separator, slice(str, at, at + needle.length)),
      slice(str, at + needle.length),
    ]);
  });

const predicate = (holds: (text: string) => boolean) => takes<Str>("", (str) => holds(spell(str)));
const without = (pattern: RegExp) => predicate((text) => text !== "" && !pattern.test(text));

/** Unicode gives digits and numerals by a property that JavaScript does not expose. */
function numeral(method: string, decided: RegExp, undecided: RegExp): Native<Str> {
  return predicate((text) => {
    const others = Array.from(text).filter((character) => !decided.test(character));
    if (others.length === 0) return text !== "";
    return others.every((character) => undecided.test(character)) && unsupported(`"${method}" on "${others[0]}"`);
  });
}

function expandTabs(str: Str, size: number): Str {
  let expanded: Str = "";
  let column = 0;
  for (const character of characters(str)) {
    const text = plain(character);
    const width = text !== "\t" ? 1 : size > 0 ? size - (column % size) : 0;
    expanded = concat(expanded, text === "\t" ? repeat(" ", width) : character);
    column = text === "\n" || text === "\r" ? 0 : column + width;
  }
  return expanded;
}

const codeOf = (character: Str): number => plain(character).codePointAt(0) ?? 0;

function translate(str: Str, mapping: Value): Str {
  if (!(mapping instanceof Dict)) return unsupported('"translate" with a table that is not a dict');
  const parts = characters(str).map((character) => {
    const found = mapping.get(codeOf(character));
    if (found === undefined) return character;
    const code = intOf(found);
    return code === undefined ? (optionalStr(bare(found)) ?? "") : characterOf(code);
  });
  return join(parts);
}

function makeTable(_self: Str, from: Value, to?: Value, dropped: Value = ""): Dict {
  const codes = (value: Value) => characters(expectStr(value)).map(codeOf);
  if (to === undefined) {
    if (!(from instanceof Dict)) fail("type", 'a single argument of "maketrans" must be a dict');
    const keyCode = (key: Value) => (codes(key).length === 1 ? codes(key)[0] : undefined);
    return Dict.from(
      from
        .entries()
        .map(([key, value]) => [intOf(key) ?? keyCode(key) ?? fail("value", "keys must be characters"), value]),
    );
  }
  const [sources, targets] = [codes(from), codes(to)];
  if (sources.length !== targets.length) fail("value", 'the arguments of "maketrans" must have equal length');
  const mapping = Dict.from(sources.map((code, index) => [code, targets[index] as number]));
  for (const code of codes(dropped)) mapping.set(code, null);
  return mapping;
}

export const STRING_METHODS = table<Str>({
  ...SEARCH_METHODS,
  strip: stripper("both"),
  lstrip: stripper("start"),
  rstrip: stripper("end"),
  split: splitter(split, splitWords),
  rsplit: splitter(splitFromEnd, splitWordsFromEnd),
  splitlines: takes("keepends?", (str, keepEnds = false) => splitLines(str, isTruthy(keepEnds))),
  partition: partitioner(false),
  rpartition: partitioner(true),
  replace: takes("old new count? /", (str, old, replacement, count = -1) =>
    replace(str, expectStr(old), expectStr(replacement), expectInt(count)),
  ),
  removeprefix: takes("prefix /", (str, prefix) => {
    const affix = scan(expectStr(prefix));
    return scan(str).startsWith(affix) ? slice(str, affix.length) : str;
  }),
  removesuffix: takes("suffix /", (str, suffix) => {
    const affix = scan(expectStr(suffix));
    return scan(str).endsWith(affix) ? slice(str, 0, plain(str).length - affix.length) : str;
  }),
  join: takes("iterable /", (str, items) => join(listOf(items).map(expectStr), str)),
  upper: takes("", upper),
  lower: takes("", lower),
  title: takes("", title),
  capitalize: takes("", capitalize),
  swapcase: takes("", swapCase),
  casefold: takes("", caseFold),
  ljust: padder((str, width, fill) => pad(str, width, "<", fill)),
  rjust: padder((str, width, fill) => pad(str, width, ">", fill)),
  center: padder(center),
  zfill: takes("width /", (str, width) => zeroFill(str, expectInt(width))),
  expandtabs: takes("tabsize?", (str, size = 8) => expandTabs(str, expectInt(size))),
  translate: takes("table /", translate),
  maketrans: takes("x y? z? /", makeTable),
  isalpha: without(/\P{L}/u),
  isalnum: without(/[^\p{L}\p{N}]/u),
  isdecimal: without(/\P{Nd}/u),
  isdigit: numeral("isdigit", /[\p{Nd}²³¹⁰⁴-⁹₀-₉①-⑨]/u, /(?![¼-¾⅐-⅟])\p{No}/u),
  isnumeric: numeral("isnumeric", /[\p{N}一二三四五六七八九十百千万零]/u, /\p{Script=Han}/u),
  isspace: predicate((text) => text !== "" && skipSpace(text) === text.length),
  isascii: predicate((text) => !/\P{ASCII}/u.test(text)),
  isidentifier: predicate((text) => /^[\p{XID_Start}_]/u.test(text) && !/\P{XID_Continue}/u.test(text)),
  isprintable: predicate(isPrintable),
  islower: predicate(isLower),
  isupper: predicate(isUpper),
  istitle: predicate(isTitle),
  encode,
});

/** The argument that a method of markup escapes before it uses it. */
const ESCAPED_ARGUMENT: Readonly<Record<string, number>> = { replace: 1, ljust: 1, rjust: 1, center: 1 };

function marked(result: Value): Value {
  spend(COST.object);
  if (isList(result)) return result.map(marked);
  if (result instanceof Tuple) return new Tuple(result.items.map(marked));
  const str = strOf(result);
  return str === undefined ? result : new Markup(str);
}

function onMarkup(name: string, native: Native<Str>): Native<Markup> {
  return ({ str }, args, keywords) => {
    const escaped = args.map((arg, index) => (index === ESCAPED_ARGUMENT[name] ? escapeHtml(arg) : arg));
    return marked(native(str, escaped, keywords));
  };
}

export const MARKUP_METHODS: Natives<Markup> = new Map([
  ...Array.from(STRING_METHODS, ([name, native]) => [name, onMarkup(name, native)] as const),
  ["join", takes("iterable /", ({ str }, items) => new Markup(join(listOf(items).map(escapeHtml), str)))],
  ...["format", "format_map", "escape", "unescape", "striptags"].map(
    (name) => [name, refused(`the "${name}" method of markup`)] as const,
  ),
]);
