import { COST, reserveItems, spend } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import { Float } from "../json.ts";
import { getItem } from "../runtime/lookup.ts";
import { add, applySign, OPERATORS } from "../runtime/operators.ts";
import { compact } from "../text/compact.ts";
import { concat, stamp, Traced, type Str } from "../text/str.ts";
import type { Origin } from "../trace.ts";
import { COMPARISONS } from "../values/compare.ts";
import { Dict } from "../values/dict.ts";
import { toStr } from "../values/print.ts";
import { Tuple } from "../values/sequences.ts";
import { isTruthy, Undefined, type Value } from "../values/value.ts";
import { compileItems, settle } from "./arguments.ts";
import { branch } from "./branches.ts";
import { compileCall, compileFilterOrTest } from "./calls.ts";
import type { Context } from "./context.ts";
import { foldingOf, powerOperator, refusingInfinity, sliceOperator } from "./folding.ts";
import type { Evaluate } from "./frame.ts";
import { Member, Operand, type Compile } from "./operand.ts";
import type * as Ast from "../syntax/ast.ts";

type Computed = Exclude<Ast.Expression, Ast.Name | Ast.Attribute>;

const NO_ELSE = new Undefined("the conditional expression was false and has no else");

export function originAt({ start, end }: Ast.Range): Origin {
  return { kind: "template", range: { start, end } };
}

export function compileExpression(node: Ast.Expression, context: Context): Evaluate {
  return compileOperand(node, context).toClosure();
}

export function compileOperand(node: Ast.Expression, context: Context): Operand {
  const operand = compileUnseen(node, context);
  if (context.mode !== "intercepted") return operand;
  const evaluate = operand.toClosure();
  return Operand.computed((frame) => {
    const value = evaluate(frame);
    const replacement = frame.render.intercept?.(node, value);
    return replacement === undefined ? value : replacement;
  });
}

/** Without showing its value to `intercept`. */
function compileUnseen(node: Ast.Expression, context: Context): Operand {
  if (node.type === "Name") return compileName(node, context);
  if (node.type === "Attribute") return compileOperand(node.object, context).with(new Member(node, node.name));
  if (node.type === "Constant" && !(node.value instanceof Float)) {
    if (typeof node.value !== "string") return Operand.constant(node.value);
    return Operand.constant(context.mode === "plain" ? compact(node.value) : new Traced(node.value, originAt(node)));
  }
  // Only `intercept` has to see the parts of these.
  if (context.mode !== "intercepted") {
    const number = node.type === "Unary" ? literalOf(node) : undefined;
    if (number !== undefined) return Operand.constant(number);
    const key = node.type === "Item" ? literalOf(node.key) : undefined;
    if (node.type === "Item" && key !== undefined)
      return compileOperand(node.object, context).with(new Member(node, key));
  }
  return Operand.computed(compileComputed(node, context));
}

/** A string, or a small integer with any sign. */
function literalOf(node: Ast.Expression): string | number | undefined {
  if (node.type === "Constant")
    return typeof node.value === "string" || typeof node.value === "number" ? node.value : undefined;
  const operand = node.type === "Unary" && node.operator === "-" ? literalOf(node.operand) : undefined;
  return typeof operand === "number" ? 0 - operand : undefined;
}

function compileComputed(node: Computed, context: Context): Evaluate {
  const operation = compileOperation(node, context);
  const evaluate = context.folded ? operation : refusingInfinity(node, operation);
  return context.mode === "plain" ? evaluate : withOrigin(node, evaluate);
}

/** Text that an expression makes up is that expression's. */
function withOrigin(node: Ast.Expression, evaluate: Evaluate): Evaluate {
  const makesText = node.type === "Binary" ? node.operator === "%" : ["Filter", "Call", "Concat"].includes(node.type);
  if (!makesText) return evaluate;
  const origin = originAt(node);
  return (frame) => {
    const value = evaluate(frame);
    return typeof value === "string" || (value instanceof Traced && !value.origin) ? stamp(value, origin) : value;
  };
}

function compileOperation(node: Computed, context: Context): Evaluate {
  const compile: Compile = (child) => compileOperand(child, context);
  switch (node.type) {
    case "Constant": {
      const { value } = node;
      return () => value;
    }
    case "BlockText":
      return (frame) => frame.blockText;
    case "List":
    case "Tuple":
      return compileSequence(node, compile);
    case "Dict":
      return compileDict(node, compile);
    case "Item":
      return binary(node, compile(node.object), compile(node.key), getItem);
    case "Slice":
      return compileSlice(node, context, compile);
    case "Call":
      return compileCall(node, context, compile);
    case "Filter":
    case "Test":
      return compileFilterOrTest(node, context, compile);
    case "Unary":
      return unary(node, compile(node.operand), (value) => applySign(node.operator, value));
    case "Not": {
      const operand = compile(node.operand);
      return (frame) => !isTruthy(operand.read(frame));
    }
    case "Binary": {
      if (node.operator === "+") return compileSum(node, context, compile);
      const operator = node.operator === "**" ? powerOperator(node) : OPERATORS[node.operator];
      return binary(node, compile(node.left), compile(node.right), operator);
    }
    case "Logical":
      return compileLogical(node, compile);
    case "Concat":
      return compileConcat(node, compile);
    case "Compare":
      return compileComparison(node, compile);
    case "Conditional":
      return compileConditional(node, { ...context, conditional: true });
  }
}

function unary(node: Ast.Range, operand: Operand, apply: (value: Value) => Value): Evaluate {
  return (frame) => {
    const value = operand.read(frame);
    frame.render.at = node;
    return apply(value);
  };
}

function binary(node: Ast.Range, left: Operand, right: Operand, apply: (a: Value, b: Value) => Value): Evaluate {
  return (frame) => {
    const a = left.read(frame);
    const b = right.read(frame);
    frame.render.at = node;
    return apply(a, b);
  };
}

export function compileName(node: Ast.Range & { readonly name: string }, { scope, inDefault }: Context): Operand {
  const variable = scope.find(node.name);
  if (!variable) return fail("syntax", `"${node.name}" cannot be used in the filter of a set block`, node);
  const { name } = node;
  const missing = new Undefined(`'${name}' is undefined`, "undefined", { name, inScope: () => scope.assignedNames() });
  if (variable.depth === scope.layout.depth) return Operand.variable(variable.slot, missing);
  const read = scope.reader(variable);
  const hasEnded = variable.isParameter && !inDefault;
  return Operand.computed((frame) => {
    const value = read(frame);
    if (value !== undefined) return value;
    return hasEnded ? unsupported(`reading "${node.name}" after its block has ended`, node) : missing;
  });
}

/** `a + b + c` is one loop. A sum that `intercept` or Jinja's folding has to see stays a term of its own. */
function compileSum(node: Ast.Binary, context: Context, compile: Compile): Evaluate {
  const sums = [node];
  let { left } = node;
  while (left.type === "Binary" && left.operator === "+") {
    if (context.mode === "intercepted" || foldingOf(left) !== "never") break;
    sums.unshift(left);
    ({ left } = left);
  }
  const first = compile(left);
  const terms = sums.map(({ right }) => compile(right));
  return (frame) => {
    let total = first.read(frame);
    for (let index = 0; index < terms.length; index++) {
      const term = (terms[index] as Operand).read(frame);
      frame.render.at = sums[index] as Ast.Binary;
      total = add(total, term);
    }
    return total;
  };
}

function compileConcat(node: Ast.Concat, compile: Compile): Evaluate {
  const parts = compileItems(node.parts, compile);
  return (frame) => {
    const values = settle(parts, frame);
    frame.render.at = node;
    return values.reduce<Str>((text, part) => concat(text, toStr(part)), "");
  };
}

function compileSequence(node: Ast.List | Ast.Tuple, compile: Compile): Evaluate {
  const items = compileItems(node.items, compile);
  return (frame) => {
    reserveItems(node.items.length);
    return node.type === "Tuple" ? new Tuple(settle(items, frame)) : settle(items, frame).slice();
  };
}

function compileDict(node: Ast.Dict, compile: Compile): Evaluate {
  const entries = node.entries.map(({ key, value }) => [compile(key), compile(value)] as const);
  return (frame) => {
    const pairs = entries.map(([key, value]) => [key.read(frame), value.read(frame)] as const);
    frame.render.at = node;
    return Dict.from(pairs);
  };
}

function compileSlice(node: Ast.Slice, context: Context, compile: Compile): Evaluate {
  const slice = sliceOperator(node, context.folded);
  const bound = (part: Ast.Expression | undefined): Operand => (part ? compile(part) : Operand.constant(null));
  const [object, from, to, step] = [compile(node.object), bound(node.from), bound(node.to), bound(node.step)];
  return (frame) => {
    const value = object.read(frame);
    const start = from.read(frame);
    const stop = to.read(frame);
    const stride = step.read(frame);
    frame.render.at = node;
    spend(COST.object);
    return slice(value, start, stop, stride);
  };
}

function compileLogical(node: Ast.Logical, compile: Compile): Evaluate {
  const [left, right] = [compile(node.left), compile(node.right)];
  const decides = node.operator === "or";
  return (frame) => {
    const value = left.read(frame);
    return isTruthy(value) === decides ? value : right.read(frame);
  };
}

function compileComparison(node: Ast.Compare, compile: Compile): Evaluate {
  const first = compile(node.first);
  const rest = node.rest.map(({ operator, operand }) => ({ holds: COMPARISONS[operator], operand: compile(operand) }));
  if (rest.length === 1 && rest[0]) return binary(node, first, rest[0].operand, rest[0].holds);
  return (frame) => {
    let left = first.read(frame);
    for (const { holds, operand } of rest) {
      const right = operand.read(frame);
      frame.render.at = node;
      if (!holds(left, right)) return false;
      left = right;
    }
    return true;
  };
}

function compileConditional(node: Ast.Conditional, context: Context): Evaluate {
  const test = compileOperand(node.test, context);
  const whenTrue = branch(node, 0, context, compileExpression(node.whenTrue, context));
  const otherwise = node.whenFalse ? compileExpression(node.whenFalse, context) : () => NO_ELSE;
  const whenFalse = branch(node, 1, context, otherwise);
  return (frame) => (isTruthy(test.read(frame)) ? whenTrue(frame) : whenFalse(frame));
}
