// Filters that apply another filter or a test, given by name, to each item. They check nothing until they are read.
import { COST, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import type { Native, Natives } from "../values/functions.ts";
import { iterate, Lazy } from "../values/sequences.ts";
import { isTruthy, textOf, typeName, type Keywords, type List, type Value } from "../values/value.ts";
import { attributeKey, type Key } from "./keys.ts";

function byName(natives: Natives, kind: string, [name = null, ...args]: List, keywords: Keywords): Key {
  const text = textOf(name);
  const native = text === undefined ? undefined : natives.get(text);
  return (item) => {
    spend(COST.object + args.length + keywords.size);
    return native ? native(item, args, keywords) : fail("value", `no ${kind} named '${text ?? typeName(name)}'`);
  };
}

function mapper(filters: Natives, args: List, keywords: Keywords): Key {
  if (args.length > 0) return byName(filters, "filter", args, keywords);
  const attribute = keywords.get("attribute");
  if (attribute === undefined) fail("type", "map requires a filter argument");
  if (keywords.size > (keywords.has("default") ? 2 : 1)) fail("type", "map got an unexpected keyword argument");
  return attributeKey(attribute, keywords.get("default"));
}

export function selectionFilters(filters: Natives, tests: Natives): Record<string, Native> {
  function* map(value: Value, args: List, keywords: Keywords): Generator<Value> {
    if (!isTruthy(value)) return;
    const change = mapper(filters, args, keywords);
    for (const item of iterate(value)) yield change(item);
  }

  const selector = (wanted: boolean, byAttribute: boolean) =>
    function* select(value: Value, args: List, keywords: Keywords): Generator<Value> {
      if (!isTruthy(value)) return;
      if (byAttribute && args.length === 0) fail("type", "missing the name of the attribute");
      const keyOf = attributeKey(byAttribute ? (args[0] as Value) : null);
      const rest = args.slice(byAttribute ? 1 : 0);
      const test: Key = rest.length > 0 ? byName(tests, "test", rest, keywords) : (key) => key;
      for (const item of iterate(value)) if (isTruthy(test(keyOf(item))) === wanted) yield item;
    };

  const lazily =
    (generate: typeof map): Native =>
    (value, args, keywords) =>
      new Lazy(generate(value, args, keywords));

  return {
    map: lazily(map),
    select: lazily(selector(true, false)),
    reject: lazily(selector(false, false)),
    selectattr: lazily(selector(true, true)),
    rejectattr: lazily(selector(false, true)),
  };
}
