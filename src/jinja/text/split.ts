import { COST, spend } from "../budget.ts";
import { fail, pastLimit } from "../errors.ts";
import { TEMPLATE_LIMITS } from "../limits.ts";
import { characters, offsetOf } from "./code-points.ts";
import { concat, join, plain, scan, slice, spell, type Str } from "./str.ts";
import { isSpaceAt, skipSpace, skipSpaceBack } from "./whitespace.ts";

const LINE_BREAK = /\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029]/g;

function addPart(parts: Str[], part: Str): void {
  spend(COST.object);
  if (parts.push(part) > TEMPLATE_LIMITS.items) pastLimit("items");
}

/** A search for a longer needle can take the product of both lengths, so we look for its start and pay for each try. */
const PROBE = 32;

export function findFirst(text: string, needle: string, start = 0): number {
  if (needle.length <= PROBE) return text.indexOf(needle, start);
  const probe = needle.slice(0, PROBE);
  for (let at = text.indexOf(probe, start); at !== -1; at = text.indexOf(probe, at + 1)) {
    spend(needle.length * COST.character);
    if (text.slice(at, at + needle.length) === needle) return at;
  }
  return -1;
}

/** `lastIndexOf`, which tries the whole needle at every offset and so has to be paid for by the product. */
export function findLast(text: string, needle: string, end = text.length): number {
  if (end < needle.length) return -1;
  const found = text.lastIndexOf(needle.slice(0, PROBE), end - needle.length);
  spend((end - found) * Math.min(needle.length, PROBE) * COST.character * COST.character);
  if (needle.length <= PROBE || found === -1) return found;
  for (let offset = found; offset >= 0; offset--) {
    spend(text[offset] === needle[0] ? needle.length * COST.character : 1);
    if (text.startsWith(needle, offset)) return offset;
  }
  return -1;
}

/** Without `removed`, strips whitespace. */
export function strip(str: Str, removed: Str | undefined, sides: "both" | "start" | "end"): Str {
  const text = scan(str);
  let start = 0;
  let end = text.length;
  if (removed === undefined) {
    if (sides !== "end") start = skipSpace(text);
    if (sides !== "start") end = skipSpaceBack(text, end, start);
  } else {
    const set = new Set(spell(removed));
    const widthOf = (pair: string, single: string) => (set.has(pair) ? pair.length : Number(set.has(single)));
    for (let width = Number(sides !== "end"); width > 0 && start < end; start += width) {
      width = widthOf(text.slice(start, start + 2), text.charAt(start));
    }
    for (let width = Number(sides !== "start"); width > 0 && start < end; end -= width) {
      width = widthOf(text.slice(Math.max(start, end - 2), end), text.charAt(end - 1));
    }
  }
  spend((start + text.length - end) * COST.item);
  return slice(str, start, end);
}

export function separatorText(separator: Str): string {
  return scan(separator) || fail("value", "empty separator");
}

/** A negative `limit` is no limit, here and below. */
export function split(str: Str, separator: Str, limit = -1): Str[] {
  const text = scan(str);
  const needle = separatorText(separator);
  const parts: Str[] = [];
  let start = 0;
  for (let at = findFirst(text, needle); at !== -1 && parts.length !== limit; at = findFirst(text, needle, start)) {
    addPart(parts, slice(str, start, at));
    start = at + needle.length;
  }
  addPart(parts, slice(str, start));
  return parts;
}

export function splitFromEnd(str: Str, separator: Str, limit: number): Str[] {
  const text = scan(str);
  const needle = separatorText(separator);
  const parts: Str[] = [];
  let end = text.length;
  for (let at = findLast(text, needle); at !== -1 && parts.length !== limit; at = findLast(text, needle, end)) {
    addPart(parts, slice(str, at + needle.length, end));
    end = at;
  }
  addPart(parts, slice(str, 0, end));
  return parts.reverse();
}

export function splitWords(str: Str, limit = -1): Str[] {
  const text = scan(str);
  const parts: Str[] = [];
  spend(text.length / 2);
  for (let start = skipSpace(text); start < text.length;) {
    let end = parts.length === limit ? text.length : start;
    while (end < text.length && !isSpaceAt(text, end)) end++;
    addPart(parts, slice(str, start, end));
    start = skipSpace(text, end);
  }
  return parts;
}

export function splitWordsFromEnd(str: Str, limit: number): Str[] {
  const text = spell(str);
  const parts: Str[] = [];
  for (let end = skipSpaceBack(text); end > 0;) {
    let start = parts.length === limit ? 0 : end;
    while (start > 0 && !isSpaceAt(text, start - 1)) start--;
    addPart(parts, slice(str, start, end));
    end = skipSpaceBack(text, start);
  }
  return parts.reverse();
}

export function splitLines(str: Str, keepEnds = false): Str[] {
  const text = scan(str);
  const parts: Str[] = [];
  let start = 0;
  for (const { 0: lineBreak, index } of text.matchAll(LINE_BREAK)) {
    addPart(parts, slice(str, start, keepEnds ? index + lineBreak.length : index));
    start = index + lineBreak.length;
  }
  if (start < text.length) addPart(parts, slice(str, start));
  return parts;
}

export function replace(str: Str, old: Str, replacement: Str, limit = -1): Str {
  if (plain(old) !== "") return join(split(str, old, limit), replacement);
  if (limit === 0) return str;
  const end = limit < 0 ? plain(str).length : offsetOf(str, limit);
  const head = characters(slice(str, 0, end));
  return concat(join(["", ...head, ...(head.length === limit ? [] : [""])], replacement), slice(str, end));
}
