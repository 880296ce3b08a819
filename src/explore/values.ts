import { textOf, type Value } from "../jinja/inspect.ts";
import { Float } from "../jinja/json.ts";
import { Dict } from "../jinja/values/dict.ts";
import { Namespace } from "../jinja/values/namespace.ts";
import { Collection } from "../jinja/values/sequences.ts";
import { bare, isList } from "../jinja/values/value.ts";

const MOST_ITEMS = 64;

/** The items of a list or the keys of a dict. A generator has none, since reading it would use it up. */
export function itemsOf(value: Value): readonly Value[] | undefined {
  if (isList(value)) return value;
  if (value instanceof Dict) return value.keys;
  return value instanceof Collection ? value.items : undefined;
}

/** A namespace as the dict that it holds. */
export function unwrapped(value: Value | undefined): Value | undefined {
  return value instanceof Namespace ? value.attributes : value;
}

/** The value itself, or its first items. */
export function membersOf(value: Value | undefined): readonly Value[] {
  return value === undefined ? [] : (itemsOf(value)?.slice(0, MOST_ITEMS) ?? [value]);
}

export function stringsIn(value: Value | undefined): string[] {
  return membersOf(value).flatMap((member) => textOf(member) ?? []);
}

export function numbersIn(value: Value | undefined): number[] {
  return membersOf(value)
    .map(bare)
    .filter((member) => typeof member === "number" || member instanceof Float)
    .map(Number)
    .filter(Number.isFinite);
}

export function sizeOf(value: Value | undefined): number | undefined {
  return value === undefined ? undefined : (textOf(value) ?? itemsOf(value))?.length;
}
