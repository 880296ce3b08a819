import { Float } from "../../../jinja/json.ts";
import { add, multiply } from "../../../jinja/runtime/operators.ts";
import type { BinaryOperator, CompareOperator } from "../../../jinja/syntax/ast.ts";
import { concat } from "../../../jinja/text/str.ts";
import { toInt } from "../../../jinja/values/numbers.ts";
import { bare, type Value } from "../../../jinja/values/value.ts";
import { isIn } from "./tests.ts";
import { asList, cannot, described, isNothing, isNumber, kindOf, same, textFor } from "./values.ts";

export type Operator = BinaryOperator | CompareOperator | "~";

/** All of it is done on doubles, and a remainder has the sign of its left side. */
const ON_NUMBERS: Partial<Record<Operator, (a: number, b: number) => number | boolean>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

export function operate(operator: Operator, left: Value, right: Value): Value {
  const result = outcome(operator, left, right);
  return result ?? cannot(`apply "${operator}" to ${described(left)} and ${described(right)}`);
}

function outcome(operator: Operator, left: Value, right: Value): Value | undefined {
  if (operator === "==" || operator === "!=") return same(left, right) === (operator === "==");
  const [a, b] = [kindOf(left), kindOf(right)];
  if (operator === "in" || operator === "not in") {
    const possible = b === "undefined" || !(isNothing(a) || isNothing(b) || (a === "list" && b === "list"));
    return possible ? isIn(left, right) === (operator === "in") : undefined;
  }
  const hasString = a === "string" || b === "string";
  if (hasString && (operator === "+" || operator === "~")) {
    return concat(isNothing(a) ? "" : textFor(left), isNothing(b) ? "" : textFor(right));
  }
  if (hasString) return operator === "*" && (a === "int" || b === "int") ? multiply(left, right) : undefined;
  if (a === "list" && b === "list") return operator === "+" ? add(asList(left), asList(right)) : undefined;
  if (!isNumber(a) || !isNumber(b)) return undefined;
  const result = ON_NUMBERS[operator]?.(Number(bare(left)), Number(bare(right)));
  if (typeof result !== "number") return result;
  const isWhole = a === "int" && b === "int" && operator !== "/" && Number.isFinite(result);
  return isWhole ? toInt(BigInt(result)) : new Float(result);
}
