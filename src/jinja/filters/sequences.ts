import { COST, reserveItems, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { getItem, getSlice } from "../runtime/lookup.ts";
import { add, multiply, OPERATORS } from "../runtime/operators.ts";
import { join } from "../text/str.ts";
import { COMPARISONS, equals } from "../values/compare.ts";
import { Dict } from "../values/dict.ts";
import { takes, type Native } from "../values/functions.ts";
import { toStr } from "../values/print.ts";
import { Bytes, iterate, Lazy, lengthOf, listOf } from "../values/sequences.ts";
import { expectInt, strOf, typeName, Undefined, type Value } from "../values/value.ts";
import { attributeKey } from "./keys.ts";

const EMPTY = new Undefined("there is no such item, the sequence was empty");

function first(value: Value): Value {
  for (const item of iterate(value)) return item;
  return EMPTY;
}

function last(value: Value): Value {
  if (value instanceof Lazy) fail("type", `'${typeName(value)}' object is not reversible`);
  if (strOf(value) !== undefined) return lengthOf(value) > 0 ? getItem(value, -1) : EMPTY;
  const source = iterate(value);
  const items = Array.isArray(source) ? (source as Value[]) : listOf(value);
  return items.length > 0 ? (items.at(-1) as Value) : EMPTY;
}

function reverse(value: Value): Value {
  if (strOf(value) !== undefined) return getSlice(value, null, null, -1);
  const items = listOf(value).toReversed();
  return value instanceof Lazy ? items : new Lazy(items, "reversed");
}

function* pairs(value: Value): Generator<Value> {
  if (value instanceof Dict) yield* value.pairs();
  else if (!(value instanceof Undefined)) fail("type", "can only get item pairs from a mapping");
}

function* batches(value: Value, size: Value, fill: Value): Generator<Value> {
  let batch: Value[] = [];
  for (const item of iterate(value)) {
    spend(COST.object);
    if (equals(batch.length, size)) {
      yield batch;
      batch = [];
    }
    batch.push(item);
  }
  if (batch.length === 0) return;
  const short = fill !== null && COMPARISONS["<"](batch.length, size);
  yield short ? add(batch, multiply([fill], OPERATORS["-"](size, batch.length))) : batch;
}

function* columns(value: Value, slices: Value, fill: Value): Generator<Value> {
  const items = listOf(value);
  const count = expectInt(slices) || fail("value", "division by zero");
  const [size, longer] = [Math.floor(items.length / count), items.length % count];
  for (let index = 0, start = 0; index < count; index++) {
    reserveItems(size + 1);
    const column = items.slice(start, (start += size + Number(index < longer)));
    yield fill !== null && index >= longer ? [...column, fill] : column;
  }
}

function sum(value: Value, attribute: Value = null, start: Value = 0): Value {
  if (strOf(start) !== undefined || start instanceof Bytes) fail("type", "sum cannot add strings");
  return listOf(value).map(attributeKey(attribute)).reduce(add, start);
}

const length = takes("", lengthOf);

export const SEQUENCE_FILTERS: Record<string, Native> = {
  length,
  count: length,
  list: takes("", (value) => listOf(value).slice()),
  first: takes("", first),
  last: takes("", last),
  reverse: takes("", reverse),
  items: takes("", (value) => new Lazy(pairs(value))),
  join: takes("d? attribute?", (value, separator = "", attribute = null) =>
    join(listOf(value).map(attributeKey(attribute)).map(toStr), toStr(separator)),
  ),
  batch: takes("linecount fill_with?", (value, size, fill = null) => new Lazy(batches(value, size, fill))),
  slice: takes("slices fill_with?", (value, slices, fill = null) => new Lazy(columns(value, slices, fill))),
  sum: takes("attribute? start?", sum),
};
