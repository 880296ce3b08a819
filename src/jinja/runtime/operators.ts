import { reserveItems } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import { percentFormat } from "../format/percent.ts";
import type { BinaryOperator } from "../syntax/ast.ts";
import { concat, repeat } from "../text/str.ts";
import { isSetLike } from "../values/dict.ts";
import { calculate, negate } from "../values/numbers.ts";
import { escapeHtml } from "../values/print.ts";
import { refuseBytes, Tuple } from "../values/sequences.ts";
import { defined, expectInt, intOf, isList, like, Markup, numberOf, strOf, typeName } from "../values/value.ts";
import type { List, Value } from "../values/value.ts";

/** The sum of two of these is exact. */
const isSmall = (value: Value): value is number => typeof value === "number" && Math.abs(value) < 2 ** 50;

function arithmetic(operator: BinaryOperator, left: Value, right: Value): Value {
  const a = numberOf(left);
  const b = numberOf(right);
  if (a !== undefined && b !== undefined) return calculate(operator, a, b);
  refuseBytes(`"${operator}"`, left, right);
  const types = `'${typeName(defined(left))}' and '${typeName(defined(right))}'`;
  return fail("type", `unsupported operand type(s) for ${operator}: ${types}`);
}

function joinItems(left: List, right: List): List {
  reserveItems(left.length + right.length);
  return left.concat(right);
}

export function add(left: Value, right: Value): Value {
  if (typeof left === "string" && typeof right === "string") return concat(left, right);
  if (isSmall(left) && isSmall(right)) return left + right;
  const first = strOf(left);
  const second = strOf(right);
  if (first !== undefined && second !== undefined) {
    const safe = left instanceof Markup || right instanceof Markup;
    return safe ? new Markup(concat(escapeHtml(left), escapeHtml(right))) : concat(first, second);
  }
  if (isList(left) && isList(right)) return joinItems(left, right);
  if (left instanceof Tuple && right instanceof Tuple) return new Tuple(joinItems(left.items, right.items));
  if (first === undefined && !isList(left)) return arithmetic("+", left, right);
  return fail(
    "type",
    `can only concatenate ${typeName(left)} (not "${typeName(defined(right))}") to ${typeName(left)}`,
  );
}

function subtract(left: Value, right: Value): Value {
  if (isSmall(left) && isSmall(right)) return left - right;
  return isSetLike(left) || isSetLike(right) ? unsupported("a set difference") : arithmetic("-", left, right);
}

function repeatItems(items: List, count: number): List {
  const length = items.length * Math.max(0, count);
  reserveItems(length);
  const repeated: Value[] = [];
  for (let index = 0; index < length; index++) repeated.push(items[index % items.length] as Value);
  return repeated;
}

export function multiply(left: Value, right: Value): Value {
  const [sequence, count] = intOf(left) === undefined ? [left, right] : [right, left];
  if (intOf(count) !== undefined) {
    const str = strOf(sequence);
    if (str !== undefined) return like(sequence, repeat(str, expectInt(count)));
    if (isList(sequence)) return repeatItems(sequence, expectInt(count));
    if (sequence instanceof Tuple) return new Tuple(repeatItems(sequence.items, expectInt(count)));
  }
  return arithmetic("*", left, right);
}

function modulo(left: Value, right: Value): Value {
  const format = strOf(left);
  if (format === undefined) return arithmetic("%", left, right);
  return left instanceof Markup ? unsupported("% on markup") : percentFormat(format, right);
}

export const OPERATORS: Record<BinaryOperator, (left: Value, right: Value) => Value> = {
  "+": add,
  "-": subtract,
  "*": multiply,
  "%": modulo,
  "/": (left, right) => arithmetic("/", left, right),
  "//": (left, right) => arithmetic("//", left, right),
  "**": (left, right) => arithmetic("**", left, right),
};

export function applySign(sign: "-" | "+", value: Value): Value {
  const number = numberOf(value) ?? fail("type", `bad operand type for unary ${sign}: '${typeName(defined(value))}'`);
  return sign === "-" ? negate(number) : number;
}
