// Strings that may know where they came from. Every operation takes both kinds, so there is one implementation of each.
import { COST, reserveText, spend } from "../budget.ts";
import { pastLimit } from "../errors.ts";
import { TEMPLATE_LIMITS } from "../limits.ts";
import type { Range } from "../syntax/ast.ts";
import type { Origin } from "../trace.ts";

export type Str = string | Traced;

export interface Run extends Range {
  readonly origin: Origin | undefined;
  readonly site: Range | undefined;
}

/** A rope, so that appending takes constant time. `origin` and `site` apply to the parts that have none. */
export class Traced {
  readonly text: string;
  readonly origin: Origin | undefined;
  readonly site: Range | undefined;
  readonly left: Str | undefined;
  readonly right: Str | undefined;
  runs: readonly Run[] | undefined;

  constructor(text: string, origin: Origin | undefined, site?: Range, left?: Str, right?: Str) {
    spend(COST.structure);
    this.text = text;
    this.origin = origin;
    this.site = site;
    this.left = left;
    this.right = right;
  }
}

export function plain(str: Str): string {
  return typeof str === "string" ? str : str.text;
}

/** The text, for an operation that may go through all of it. */
export function scan(str: Str): string {
  const text = plain(str);
  spend(text.length * COST.character);
  return text;
}

/** The text, for an operation that takes it a character at a time. */
export function spell(str: Str): string {
  const text = plain(str);
  spend(text.length * COST.item);
  return text;
}

/** Gives an origin and a site to the parts that have none yet. */
export function stamp(str: Str, origin: Origin, site?: Range): Traced {
  return typeof str === "string" ? new Traced(str, origin, site) : new Traced(str.text, origin, site, str);
}

export function concat(left: Str, right: Str): Str {
  return typeof left === "string" && typeof right === "string" ? concatText(left, right) : concatTraced(left, right);
}

function concatText(left: string, right: string): string {
  spend(COST.object);
  if (left.length + right.length > TEMPLATE_LIMITS.output) pastLimit("output");
  return left + right;
}

function concatTraced(left: Str, right: Str): Str {
  const text = concatText(plain(left), plain(right));
  if (left === "") return right;
  return right === "" ? left : new Traced(text, undefined, undefined, left, right);
}

export function enclose(open: Str, inner: Str, close: Str): Str {
  return concat(concat(open, inner), close);
}

export function join(parts: readonly Str[], separator: Str = ""): Str {
  let joined = parts[0] ?? "";
  for (let index = 1; index < parts.length; index++) joined = enclose(joined, separator, parts[index] as Str);
  return joined;
}

export function repeat(str: Str, count: number): Str {
  if (count <= 0 || plain(str) === "") return "";
  reserveText(plain(str).length * count);
  if (typeof str === "string" || runsOf(str).length === 1) return rewrite(str, (text) => text.repeat(count));
  const half = repeat(str, Math.floor(count / 2));
  return enclose(half, half, count % 2 === 1 ? str : "");
}

/** Between UTF-16 offsets that lie within the string. */
export function slice(str: Str, start: number, end = plain(str).length): Str {
  if (end <= start) return "";
  if (typeof str === "string") return str.slice(start, end);
  if (end - start === str.text.length) return str;
  const runs = runsOf(str);
  let sliced: Str = "";
  for (let index = runIndexAt(runs, start), run = runs[index]; run && run.start < end; run = runs[++index]) {
    const text = str.text.slice(Math.max(start, run.start), Math.min(end, run.end));
    sliced = concat(sliced, new Traced(text, run.origin, run.site));
  }
  return sliced;
}

/** Applies a change that works character by character, such as escaping or a change of case. */
export function rewrite(str: Str, change: (text: string) => string): Str {
  const changed = change(scan(str));
  reserveText(changed.length);
  if (typeof str === "string") return changed;
  if (changed === str.text) return str;
  // The text always comes from changing the whole. Changing each run only shows where that run ends.
  let rewritten: Str = "";
  let offset = 0;
  for (const { start, end, origin, site } of runsOf(str)) {
    const next = end === str.text.length ? changed.length : offset + change(str.text.slice(start, end)).length;
    rewritten = concat(rewritten, new Traced(changed.slice(offset, next), origin, site));
    offset = next;
  }
  return rewritten;
}

/** Replaces each match of a global pattern; the replacement keeps the origin of what it replaces. */
export function substitute(str: Str, pattern: RegExp, replace: (match: string) => string): Str {
  if (scan(str).search(pattern) === -1) return str;
  return rewrite(str, (text) => {
    let result: Str = "";
    let offset = 0;
    for (const { 0: match, index } of text.matchAll(pattern)) {
      result = enclose(result, text.slice(offset, index), replace(match));
      offset = index + match.length;
    }
    return plain(result) + text.slice(offset);
  });
}

function runIndexAt(runs: readonly Run[], offset: number): number {
  let low = 0;
  let high = runs.length - 1;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((runs[middle] as Run).end > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The stretches that share an origin and a site, in order. None is empty. */
export function runsOf(str: Traced): readonly Run[] {
  return (str.runs ??= flatten(str));
}

function flatten(root: Traced): Run[] {
  const runs: { -readonly [Key in keyof Run]: Run[Key] }[] = [];
  type Pending = Pick<Run, "origin" | "site"> & { readonly part: Str };
  const pending: Pending[] = [{ part: root, origin: undefined, site: undefined }];
  let offset = 0;
  for (let next = pending.pop(); next; next = pending.pop()) {
    spend(COST.object);
    let { part, origin, site } = next;
    if (typeof part !== "string") {
      origin = part.origin ?? origin;
      site = part.site ?? site;
      if (part.right !== undefined) pending.push({ part: part.right, origin, site });
      if (part.left !== undefined) {
        pending.push({ part: part.left, origin, site });
        continue;
      }
      part = part.text;
    }
    if (part === "") continue;
    const last = runs.at(-1);
    const start = offset;
    offset += part.length;
    if (last && last.origin === origin && last.site === site) last.end = offset;
    else runs.push({ start, end: offset, origin, site });
  }
  return runs;
}
