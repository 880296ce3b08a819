import { compareCodePoints } from "../../../jinja/text/code-points.ts";
import { scan } from "../../../jinja/text/str.ts";
import { contains } from "../../../jinja/values/compare.ts";
import { table, type Native, type Natives } from "../../../jinja/values/functions.ts";
import { bare, type Value } from "../../../jinja/values/value.ts";
import { positional } from "./arguments.ts";
import { asDict, asInt, asList, asString, cannot, described, isNumber, kindOf, same, textFor } from "./values.ts";
import type { Kind } from "./values.ts";

/** Numbers compare with numbers, and as text with strings. Nothing else has an order. */
export function order(left: Value, right: Value): number {
  const kinds = [kindOf(left), kindOf(right)];
  if (kinds.every(isNumber)) return Number(bare(left)) - Number(bare(right));
  if (!kinds.every((kind) => kind === "string" || isNumber(kind))) return Number.NaN;
  return compareCodePoints(scan(textFor(left)), scan(textFor(right)));
}

export function isIn(item: Value, container: Value): boolean {
  switch (kindOf(container)) {
    case "undefined":
      return false;
    case "list":
      return asList(container).some((member) => same(item, member));
    case "string":
      return contains(container, asString(item));
    case "dict":
      return asDict(container).get(item) !== undefined;
    default:
      return cannot(`look for ${described(item)} in ${described(container)}`);
  }
}

const ofKind = (...kinds: Kind[]): Native => positional(0, 0, (value) => kinds.includes(kindOf(value)));
const ordered = (holds: (sign: number) => boolean): Native => positional(1, 1, (a, b) => holds(order(a, b)));

/** Values that have no order are neither equal nor unequal, except for two booleans. */
function equality(wanted: boolean): Native {
  return positional(1, 1, (left, right) => {
    if (kindOf(left) === "bool" && kindOf(right) === "bool") return (bare(left) === bare(right)) === wanted;
    const sign = order(left, right);
    return !Number.isNaN(sign) && (sign === 0) === wanted;
  });
}

const TESTS: Natives = table({
  boolean: ofKind("bool"),
  callable: ofKind("function"),
  string: ofKind("string"),
  integer: ofKind("int"),
  float: ofKind("float"),
  number: ofKind("int", "float"),
  iterable: ofKind("list", "string", "undefined"),
  sequence: ofKind("list", "string", "undefined"),
  mapping: ofKind("dict", "loop"),
  none: ofKind("none"),
  undefined: ofKind("undefined"),
  defined: positional(0, 0, (value) => kindOf(value) !== "undefined"),
  true: positional(0, 0, (value) => bare(value) === true),
  false: positional(0, 0, (value) => bare(value) === false),
  odd: (value) => asInt(value) % 2 !== 0,
  even: (value) => asInt(value) % 2 === 0,
  divisibleby: positional(1, 1, (value, divisor) => asInt(value) % asInt(divisor) === 0),
  lower: (value) => !/[A-Z]/.test(scan(asString(value))),
  upper: (value) => !/[a-z]/.test(scan(asString(value))),
  eq: equality(true),
  equalto: equality(true),
  ne: equality(false),
  ge: ordered((sign) => sign >= 0),
  gt: ordered((sign) => sign > 0),
  greaterthan: ordered((sign) => sign > 0),
  lt: ordered((sign) => sign < 0),
  lessthan: ordered((sign) => sign < 0),
  in: positional(1, 1, isIn),
  test: (name) => TESTS.has(scan(asString(name))),
});

export function testNamed(name: string): Native {
  return TESTS.get(name) ?? cannot(`run a test named "${name}"`);
}
