import { ascend, descend, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { Float } from "../json.ts";
import { compareCodePoints } from "../text/code-points.ts";
import { findFirst } from "../text/split.ts";
import { scan } from "../text/str.ts";
import { Dict, DictView, isSetLike } from "./dict.ts";
import { Method } from "./functions.ts";
import { Bytes, IntRange, isIterable, iterate, refuseBytes, Tuple } from "./sequences.ts";
import { bare, defined, isList, numberOf, strOf, textOf, typeName, Undefined } from "./value.ts";
import type { Int, List, Value } from "./value.ts";

const magnitude = (number: Int | Float): Int => (number instanceof Float ? number.value : number);

/** Negative, zero or positive; NaN if either is. JavaScript compares a bigint with a number exactly. */
function compareNumbers(left: Int | Float, right: Int | Float): number {
  const [a, b] = [magnitude(left), magnitude(right)];
  if (a < b) return -1;
  if (a > b) return 1;
  return a >= b ? 0 : Number.NaN;
}

export function equals(left: Value, right: Value): boolean {
  if (typeof left === "string" && typeof right === "string")
    return left.length === right.length && scan(left) === right;
  const text = textOf(left);
  if (text !== undefined) {
    const other = textOf(right);
    return text.length === other?.length && scan(text) === other;
  }
  if (typeof left === "number" && typeof right === "number") return left === right;
  const number = numberOf(left);
  if (number !== undefined) {
    const other = numberOf(right);
    return other !== undefined && compareNumbers(number, other) === 0;
  }
  if (bare(left) === bare(right)) return true;
  if (left instanceof Undefined) return right instanceof Undefined;
  descend();
  return ascend(containersEqual(left, right));
}

/** Inside a container, Python takes an object to equal itself, even NaN. */
export function matches(left: Value, right: Value): boolean {
  spend(2);
  return (left instanceof Float && left === right) || equals(left, right);
}

function containersEqual(left: Value, right: Value): boolean {
  if (isList(left)) return isList(right) && itemsEqual(left, right);
  if (left instanceof Tuple) return right instanceof Tuple && itemsEqual(left.items, right.items);
  if (left instanceof IntRange) return right instanceof IntRange && itemsEqual(left.items, right.items);
  if (left instanceof Bytes) return right instanceof Bytes && itemsEqual(left.items, right.items);
  if (left instanceof Dict) {
    if (!(right instanceof Dict) || left.size() !== right.size()) return false;
    return left.entries().every(([key, value]) => hasEntry(right, key, value));
  }
  if (left instanceof Method) return right instanceof Method && left.isSameAs(right);
  return isSetLike(left) && isSetLike(right) && compareSets(left, right) === 0;
}

function itemsEqual(left: List, right: List): boolean {
  return left.length === right.length && left.every((item, index) => matches(item, right[index] as Value));
}

function hasEntry(dict: Dict, key: Value, value: Value): boolean {
  const found = dict.get(key);
  return found !== undefined && matches(found, value);
}

function compareSets(left: DictView, right: DictView): number {
  const [smaller, larger] = left.size() <= right.size() ? [left, right] : [right, left];
  return smaller.items.every((item) => contains(larger, item)) ? left.size() - right.size() : Number.NaN;
}

/** Negative, zero or positive, or NaN where neither comes first. `operator` is for the error. */
export function compare(left: Value, right: Value, operator = "<"): number {
  if (typeof left === "number" && typeof right === "number") return left - right;
  const [a, b] = [numberOf(left), numberOf(right)];
  if (a !== undefined && b !== undefined) return compareNumbers(a, b);
  const [first, second] = [strOf(left), strOf(right)];
  if (first !== undefined && second !== undefined) return compareCodePoints(scan(first), scan(second));
  if (isList(left) && isList(right)) return compareItems(left, right, operator);
  if (left instanceof Tuple && right instanceof Tuple) return compareItems(left.items, right.items, operator);
  if (isSetLike(left) && isSetLike(right)) return compareSets(left, right);
  refuseBytes(`"${operator}"`, left, right);
  const types = `'${typeName(defined(left))}' and '${typeName(defined(right))}'`;
  return fail("type", `'${operator}' not supported between instances of ${types}`);
}

function compareItems(left: List, right: List, operator: string): number {
  descend();
  const index = left.findIndex((item, at) => at >= right.length || !matches(item, right[at] as Value));
  const [a, b] = [left[index], right[index]];
  return ascend(a === undefined || b === undefined ? left.length - right.length : compare(a, b, operator));
}

export function contains(container: Value, item: Value): boolean {
  const str = strOf(container);
  if (str !== undefined) {
    const needle = strOf(item) ?? fail("type", `'in <string>' requires string as left operand, not ${typeName(item)}`);
    return findFirst(scan(str), scan(needle)) !== -1;
  }
  spend(1);
  if (container instanceof Dict) return container.get(item) !== undefined;
  if (isSetLike(container)) {
    if (container.kind === "keys") return contains(container.dict, item);
    if (!(item instanceof Tuple) || item.size() !== 2) return false;
    return hasEntry(container.dict, item.items[0] as Value, item.items[1] as Value);
  }
  refuseBytes('"in"', container);
  if (!isIterable(container)) fail("type", `argument of type '${typeName(container)}' is not iterable`);
  for (const each of iterate(container)) if (matches(each, item)) return true;
  return false;
}

/** Stable in both directions, as Python's `sorted` is. */
export function sortedBy<Item>(items: readonly Item[], keyOf: (item: Item) => Value, reverse = false): Item[] {
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  spend(8 * keyed.length * Math.log2(keyed.length + 1));
  if (reverse) keyed.reverse();
  keyed.sort((a, b) => compare(a.key, b.key) || 0);
  if (reverse) keyed.reverse();
  return keyed.map(({ item }) => item);
}

export const COMPARISONS = {
  "==": equals,
  "!=": (left: Value, right: Value) => !equals(left, right),
  "<": (left: Value, right: Value) => compare(left, right, "<") < 0,
  "<=": (left: Value, right: Value) => compare(left, right, "<=") <= 0,
  ">": (left: Value, right: Value) => compare(left, right, ">") > 0,
  ">=": (left: Value, right: Value) => compare(left, right, ">=") >= 0,
  in: (left: Value, right: Value) => contains(right, left),
  "not in": (left: Value, right: Value) => !contains(right, left),
} as const;
