// Jinja computes constant expressions early and writes their values into Python source. That shows in three places.
import { Fault, unsupported } from "../errors.ts";
import { Float } from "../json.ts";
import { getSlice } from "../runtime/lookup.ts";
import { applySign, OPERATORS } from "../runtime/operators.ts";
import type { Binary, Expression, Node, Slice } from "../syntax/ast.ts";
import { children } from "../syntax/walk.ts";
import { isBelowZero } from "../values/numbers.ts";
import { numberOf, Undefined, type Value } from "../values/value.ts";
import type { Evaluate } from "./frame.ts";

/** `maybe` is for an expression that is constant only if it never reaches its variables. */
type Folding = "always" | "never" | "maybe";

const NEEDS_CONTEXT: ReadonlySet<string> = new Set(["map", "select", "reject", "selectattr", "rejectattr"]);
const known = new WeakMap<Node, Folding>();

export function foldingOf(node: Node): Folding {
  if (node.type === "Constant") return "always";
  if (node.type === "Name" || node.type === "Call" || node.type === "BlockText") return "never";
  const folding = known.get(node) ?? decide(node);
  known.set(node, folding);
  return folding;
}

function decide(node: Node): Folding {
  if (node.type === "Filter" && NEEDS_CONTEXT.has(node.name)) return "never";
  const parts = children(node).map(foldingOf);
  if (parts.every((part) => part === "always"))
    return node.type === "Conditional" && !node.whenFalse ? "maybe" : "always";
  return alwaysReached(node).some((part) => foldingOf(part) === "never") ? "never" : "maybe";
}

function alwaysReached(node: Node): Node[] {
  if (node.type === "Conditional") return [node.test];
  if (node.type === "Logical") return [node.left];
  return node.type === "Compare" ? children(node).slice(0, 2) : children(node);
}

/** `(-2) ** n` is written as `-2 ** n`, which Python reads as `-(2 ** n)`. */
export function powerOperator(node: Binary): (base: Value, exponent: Value) => Value {
  const power = OPERATORS["**"];
  const [left, right] = [foldingOf(node.left), foldingOf(node.right)];
  if (left === "never" || right === "always") return power;
  return (base, exponent) => {
    if (!isBelowZero(numberOf(base) ?? 0)) return power(base, exponent);
    if (left === "maybe" || right === "maybe") unsupported("a power of a negative number that may be a constant");
    return applySign("-", power(applySign("-", base), exponent));
  };
}

/** While folding, a slice of the wrong type is undefined instead of an error. */
export function sliceOperator(node: Slice, folded: boolean): typeof getSlice {
  if (foldingOf(node) === "never") return getSlice;
  return (...operands) => {
    try {
      return getSlice(...operands);
    } catch (error) {
      if (!(error instanceof Fault) || error.kind !== "type") throw error;
      return folded ? new Undefined(error.message) : unsupported("a constant slice of the wrong type");
    }
  };
}

/** An infinity is written as `inf`, which is not Python. */
export function refusingInfinity(node: Expression, evaluate: Evaluate): Evaluate {
  const makesFloat =
    node.type === "Constant" ? node.value instanceof Float : node.type === "Binary" || node.type === "Filter";
  if (!makesFloat || foldingOf(node) === "never") return evaluate;
  return (frame) => {
    const value = evaluate(frame);
    return value instanceof Float && !Number.isFinite(value.value)
      ? unsupported("an infinite or NaN constant", node)
      : value;
  };
}
