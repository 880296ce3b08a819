import { reserveItems } from "../budget.ts";
import { fail } from "../errors.ts";
import { spell } from "../text/str.ts";
import { COMPARISONS, matches, sortedBy } from "../values/compare.ts";
import { Dict } from "../values/dict.ts";
import { takes, type Native } from "../values/functions.ts";
import { iterate, Lazy, listOf, Tuple } from "../values/sequences.ts";
import { defined, expectInt, strOf, textOf, typeName, Undefined, type Value } from "../values/value.ts";
import { attributeKey, withCase } from "./keys.ts";

class Group extends Tuple {
  override attribute(name: string): Value | undefined {
    return name === "grouper" || name === "list" ? this.items[name === "list" ? 1 : 0] : undefined;
  }
}

const isDescending = (reverse: Value): boolean => expectInt(reverse) !== 0;

function sort(value: Value, reverse: Value = false, caseSensitive: Value = false, attribute: Value = null): Value {
  const paths = strOf(attribute);
  const attributes = paths === undefined ? [attribute] : spell(paths).split(",");
  const keys = attributes.map((each) => withCase(attributeKey(each), caseSensitive));
  const keyOf = (item: Value): Value => {
    reserveItems(keys.length);
    return keys.map((key) => key(item));
  };
  return sortedBy(listOf(value), keyOf, isDescending(reverse));
}

function dictsort(value: Value, caseSensitive: Value = false, by: Value = "key", reverse: Value = false): Value {
  const position = ["key", "value"].indexOf(textOf(by) ?? "");
  if (position === -1) fail("value", 'you can only sort by either "key" or "value"');
  if (!(value instanceof Dict)) fail("type", `'${typeName(defined(value))}' object has no attribute 'items'`);
  return sortedBy(value.pairs(), withCase(attributeKey(position), caseSensitive), isDescending(reverse));
}

function groupby(value: Value, attribute: Value, fallback: Value = null, caseSensitive: Value = false): Value {
  const label = attributeKey(attribute, fallback);
  const keyOf = withCase(label, caseSensitive);
  const groups: { key: Value; items: Value[] }[] = [];
  for (const item of sortedBy(listOf(value), keyOf)) {
    const [key, last] = [keyOf(item), groups.at(-1)];
    if (last && matches(last.key, key)) last.items.push(item);
    else groups.push({ key, items: [item] });
  }
  return groups.map(({ items }) => new Group([label(items[0] as Value), items]));
}

function* unique(value: Value, caseSensitive: Value, attribute: Value): Generator<Value> {
  const keyOf = withCase(attributeKey(attribute), caseSensitive);
  const seen = new Dict();
  for (const item of iterate(value)) {
    const count = seen.size();
    seen.set(keyOf(item), null);
    if (seen.size() > count) yield item;
  }
}

function extreme(beats: (key: Value, best: Value) => boolean): Native {
  return takes("case_sensitive? attribute?", (value, caseSensitive = false, attribute = null) => {
    const keyOf = withCase(attributeKey(attribute), caseSensitive);
    let best: { item: Value; key: Value } | undefined;
    for (const item of iterate(value)) {
      const key = keyOf(item);
      if (!best || beats(key, best.key)) best = { item, key };
    }
    return best ? best.item : new Undefined("no aggregated item, the sequence was empty");
  });
}

export const ORDERING_FILTERS: Record<string, Native> = {
  sort: takes("reverse? case_sensitive? attribute?", sort),
  dictsort: takes("case_sensitive? by? reverse?", dictsort),
  groupby: takes("attribute default? case_sensitive?", groupby),
  unique: takes(
    "case_sensitive? attribute?",
    (value, caseSensitive = false, attribute = null) => new Lazy(unique(value, caseSensitive, attribute)),
  ),
  min: extreme(COMPARISONS["<"]),
  max: extreme(COMPARISONS[">"]),
};
