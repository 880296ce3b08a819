import { COST, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { countCodePoints, sliceCodePoints } from "../text/code-points.ts";
import { findFirst, findLast, split } from "../text/split.ts";
import { plain, scan, type Str } from "../text/str.ts";
import { takes, type Native } from "../values/functions.ts";
import { Tuple } from "../values/sequences.ts";
import { expectStr, intOf, type Value } from "../values/value.ts";

/** The part of a string that a search looks at, and the code point it starts at. None if it starts past its end. */
type Window = { readonly text: string; readonly start: number } | undefined;

function windowOf(str: Str, from: Value, to: Value): Window {
  if (from === null && to === null) return { text: plain(str), start: 0 };
  const length = countCodePoints(str);
  const position = (bound: Value, fallback: number): number => {
    const index = bound === null ? fallback : Number(intOf(bound) ?? fail("type", "slice indices must be integers"));
    return index < 0 ? Math.max(0, index + length) : index;
  };
  const [start, end] = [position(from, 0), Math.min(length, position(to, length))];
  return start > end ? undefined : { text: sliceCodePoints(plain(str), start, end) as string, start };
}

function searching(search: (window: Window, needle: Value) => Value): Native<Str> {
  return takes("sub start? end? /", (str, needle, from = null, to = null) => search(windowOf(str, from, to), needle));
}

function finder(find: (text: string, needle: string) => number, absent: () => number): Native<Str> {
  return searching((window, sub) => {
    const needle = scan(expectStr(sub));
    const offset = window ? find(scan(window.text), needle) : -1;
    return window && offset !== -1 ? window.start + countCodePoints(window.text.slice(0, offset)) : absent();
  });
}

function affixTest(has: (text: string, affix: string) => boolean): Native<Str> {
  const general = searching((window, affixes) =>
    (affixes instanceof Tuple ? affixes.items : [affixes]).some((each) => {
      spend(COST.item);
      const affix = scan(expectStr(each));
      return window !== undefined && has(scan(window.text), affix);
    }),
  );
  return (str, args, keywords) => {
    const affix = args.length === 1 && keywords.size === 0 ? args[0] : undefined;
    return typeof affix === "string" ? has(scan(str), scan(affix)) : general(str, args, keywords);
  };
}

const notFound = (): never => fail("value", "substring not found");

export const SEARCH_METHODS: Record<string, Native<Str>> = {
  find: finder(findFirst, () => -1),
  rfind: finder(findLast, () => -1),
  index: finder(findFirst, notFound),
  rindex: finder(findLast, notFound),
  startswith: affixTest((text, affix) => text.startsWith(affix)),
  endswith: affixTest((text, affix) => text.endsWith(affix)),
  count: searching((window, sub) => {
    const needle = plain(expectStr(sub));
    if (!window) return 0;
    return needle === "" ? countCodePoints(window.text) + 1 : split(window.text, needle).length - 1;
  }),
};
