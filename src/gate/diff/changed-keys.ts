import type { Change } from "../diff-report.ts";
import { mapChange } from "./change.ts";
import { isDeepStrictEqual } from "node:util";

const LONGEST_VALUE = 100;
const DEEPEST_KEY = 20;

/** Each place where two JSON values differ, such as `decoder.decoders[1]`. A null is as good as no key. */
export function* changedKeys(
  values: Change<unknown>,
  isIgnored: (key: string) => boolean,
  path = "",
  depth = 0,
): Generator<{ path: string } & Change<string>> {
  const { old: before, new: after } = values;
  if ((before ?? null) === (after ?? null)) return;
  if (!isContainer(before) || !isContainer(after) || Array.isArray(before) !== Array.isArray(after)) {
    yield { path, ...mapChange(values, shown) };
    return;
  }
  if (depth > DEEPEST_KEY || (isShortList(before) && isShortList(after))) {
    if (!isDeepStrictEqual(before, after)) yield { path, ...mapChange(values, shown) };
    return;
  }
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const inner = mapChange({ old: before, new: after }, (side) => (Object.hasOwn(side, key) ? side[key] : undefined));
    if (inner.old === inner.new || isIgnored(key)) continue;
    const step = Array.isArray(before) ? `[${key}]` : `${path && "."}${key}`;
    yield* changedKeys(inner, isIgnored, path + step, depth + 1);
  }
}

function isContainer(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null;
}

function isShortList(value: unknown): boolean {
  return Array.isArray(value) && !value.some(isContainer) && value.join().length <= LONGEST_VALUE;
}

function shown(value: unknown): string {
  const text =
    value == null
      ? "unset"
      : JSON.stringify(value, (_, each: unknown) => (typeof each === "bigint" ? Number(each) : each));
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE).toWellFormed()}…` : text;
}
