import { reserveItems } from "../budget.ts";
import { fail } from "../errors.ts";
import { matches } from "../values/compare.ts";
import { Dict, DictView } from "../values/dict.ts";
import { table, takes, type Natives } from "../values/functions.ts";
import { listOf } from "../values/sequences.ts";
import { expectInt, type List } from "../values/value.ts";

export const DICT_METHODS = table<Dict>({
  get: takes("key default? /", (dict, key, fallback = null) => {
    const found = dict.get(key);
    return found === undefined ? fallback : found;
  }),
  keys: takes("", (dict) => new DictView(dict, "keys")),
  values: takes("", (dict) => new DictView(dict, "values")),
  items: takes("", (dict) => new DictView(dict, "items")),
  copy: takes("", (dict) => Dict.from(dict.entries())),
  fromkeys: takes("keys value? /", (_dict, keys, value = null) => Dict.from(listOf(keys).map((key) => [key, value]))),
});

export const SEQUENCE_METHODS = table<List>({
  count: takes("value /", (items, value) => items.filter((item) => matches(item, value)).length),
  index: takes("value start? stop? /", (items, value, start = 0, stop = items.length) => {
    const from = expectInt(start);
    reserveItems(items.length);
    const found = items.slice(from, expectInt(stop)).findIndex((item) => matches(item, value));
    if (found === -1) fail("value", "the value is not in the list");
    return found + (from < 0 ? Math.max(0, items.length + from) : from);
  }),
});

export const LIST_METHODS: Natives<List> = new Map([
  ...SEQUENCE_METHODS,
  ["copy", takes("", (items) => listOf(items).slice())],
]);
