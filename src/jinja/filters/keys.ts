// The `attribute` argument that many filters share.
import { COST, spend } from "../budget.ts";
import { getItem } from "../runtime/lookup.ts";
import { lower } from "../text/case.ts";
import { spell } from "../text/str.ts";
import { parseIntText } from "../values/parse-number.ts";
import { bare, isTruthy, like, strOf, Undefined, type List, type Value } from "../values/value.ts";

export type Key = (item: Value) => Value;

function stepsOf(attribute: Value): List {
  const str = strOf(attribute);
  if (str === undefined) return bare(attribute) === null ? [] : [attribute];
  return spell(str)
    .split(".")
    .map((step) => (/^\p{Nd}+$/u.test(step) ? (parseIntText(step) ?? step) : step));
}

/** Follows a dotted path such as `function.name`. */
export function attributeKey(attribute: Value, fallback: Value = null): Key {
  const steps = stepsOf(attribute);
  return (item) => {
    spend(COST.item * (steps.length + 1));
    let value = item;
    for (const step of steps) {
      value = getItem(value, step);
      if (bare(fallback) !== null && value instanceof Undefined) value = fallback;
    }
    return value;
  };
}

export function withCase(key: Key, caseSensitive: Value): Key {
  if (isTruthy(caseSensitive)) return key;
  return (item) => {
    const value = key(item);
    const str = strOf(value);
    return str === undefined ? value : like(value, lower(str));
  };
}
