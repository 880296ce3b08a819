import { fail, unsupported } from "../errors.ts";
import { Float } from "../json.ts";
import { OPERATORS } from "../runtime/operators.ts";
import { isLower, isUpper } from "../text/case.ts";
import { spell } from "../text/str.ts";
import { COMPARISONS, equals } from "../values/compare.ts";
import { Dict, isHashable } from "../values/dict.ts";
import { takes, type Native, type Natives } from "../values/functions.ts";
import { toStr } from "../values/print.ts";
import { Bytes, IntRange, isIterable, Tuple } from "../values/sequences.ts";
import { bare, Instance, isList, Markup, numberOf, strOf, textOf, typeName, Undefined } from "../values/value.ts";
import type { Value } from "../values/value.ts";

const is = (holds: (value: Value) => boolean): Native => takes("", holds);
const comparing = (operator: keyof typeof COMPARISONS): Native => takes("other /", COMPARISONS[operator]);
const leaves = (value: Value, divisor: Value, remainder: number) => equals(OPERATORS["%"](value, divisor), remainder);

function isSequence(value: Value): boolean {
  if (isList(value) || strOf(value) !== undefined) return true;
  return [Dict, Tuple, IntRange, Bytes, Undefined].some((type) => value instanceof type);
}

/** Whether two equal strings or numbers are one object is up to the Python interpreter. */
function isSameObject(boxed: Value, other: Value): boolean {
  const value = bare(boxed);
  if (typeName(value) !== typeName(other)) return false;
  if (value === null || typeof value === "boolean") return value === other;
  if (typeof value === "number" && value >= -5 && value <= 256) return value === other;
  if (
    isList(value) ||
    (value instanceof Instance && ![Tuple, Bytes, Undefined].some((type) => value instanceof type))
  ) {
    return value === other;
  }
  return equals(value, other) && unsupported(`"sameas" on two equal ${typeName(value)} values`);
}

export function nameTest(natives: Natives): Native {
  return is((name) => (isHashable(name) ? natives.has(textOf(name) ?? "") : fail("type", "unhashable name")));
}

export const VALUE_TESTS: Record<string, Native> = {
  defined: is((value) => !(value instanceof Undefined)),
  undefined: is((value) => value instanceof Undefined),
  none: is((value) => bare(value) === null),
  boolean: is((value) => typeof bare(value) === "boolean"),
  true: is((value) => bare(value) === true),
  false: is((value) => bare(value) === false),
  integer: is((value) => typeName(value) === "int"),
  float: is((value) => bare(value) instanceof Float),
  number: is((value) => numberOf(value) !== undefined),
  string: is((value) => strOf(value) !== undefined),
  mapping: is((value) => value instanceof Dict),
  sequence: is(isSequence),
  iterable: is(isIterable),
  callable: is((value) => value instanceof Instance && value.call !== undefined),
  escaped: is((value) => value instanceof Markup),
  lower: is((value) => isLower(spell(toStr(value)))),
  upper: is((value) => isUpper(spell(toStr(value)))),
  odd: is((value) => leaves(value, 2, 1)),
  even: is((value) => leaves(value, 2, 0)),
  divisibleby: takes("num", (value, divisor) => leaves(value, divisor, 0)),
  sameas: takes("other", isSameObject),
  in: takes("seq", COMPARISONS.in),
  "==": comparing("=="),
  eq: comparing("=="),
  equalto: comparing("=="),
  "!=": comparing("!="),
  ne: comparing("!="),
  "<": comparing("<"),
  lt: comparing("<"),
  lessthan: comparing("<"),
  "<=": comparing("<="),
  le: comparing("<="),
  ">": comparing(">"),
  gt: comparing(">"),
  greaterthan: comparing(">"),
  ">=": comparing(">="),
  ge: comparing(">="),
};
