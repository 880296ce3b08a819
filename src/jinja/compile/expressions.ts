import { COST, reserveItems, spend } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import { attributeGetter, getItem, itemGetter } from "../runtime/lookup.ts";
import { applySign, OPERATORS } from "../runtime/operators.ts";
import type * as Ast from "../syntax/ast.ts";
import { concat, stamp, Traced, type Str } from "../text/str.ts";
import type { Origin } from "../trace.ts";
import { COMPARISONS } from "../values/compare.ts";
import { Dict } from "../values/dict.ts";
import { toStr } from "../values/print.ts";
import { Tuple } from "../values/sequences.ts";
import { isTruthy, Undefined, type Value } from "../values/value.ts";
import { branch } from "./branches.ts";
import { compileCall, compileFilterOrTest, compileItems } from "./calls.ts";
import type { Context } from "./context.ts";
import { powerOperator, refusingInfinity, sliceOperator } from "./folding.ts";
import type { Evaluate } from "./frame.ts";

type Compile = (node: Ast.Expression) => Evaluate;

const NO_ELSE = new Undefined("the conditional expression was false and has no else");

export function originAt({ start, end }: Ast.Range): Origin {
  return { kind: "template", range: { start, end } };
}

export function compileExpression(node: Ast.Expression, context: Context): Evaluate {
  const operation = compileOperation(node, context);
  const evaluate = context.folded ? operation : refusingInfinity(node, operation);
  if (context.mode === "plain") return evaluate;
  const traced = withOrigin(node, evaluate);
  if (context.mode === "traced") return traced;
  return (frame) => {
    const value = traced(frame);
    const replacement = frame.render.intercept?.(node, value);
    return replacement === undefined ? value : replacement;
  };
}

/** Text that an expression makes up is that expression's. */
function withOrigin(node: Ast.Expression, evaluate: Evaluate): Evaluate {
  const origin = originAt(node);
  if (node.type === "Constant" && typeof node.value === "string") {
    const literal = new Traced(node.value, origin);
    return () => literal;
  }
  const makesText = node.type === "Binary" ? node.operator === "%" : ["Filter", "Call", "Concat"].includes(node.type);
  if (!makesText) return evaluate;
  return (frame) => {
    const value = evaluate(frame);
    return typeof value === "string" || (value instanceof Traced && !value.origin) ? stamp(value, origin) : value;
  };
}

function compileOperation(node: Ast.Expression, context: Context): Evaluate {
  const compile: Compile = (child) => compileExpression(child, context);
  switch (node.type) {
    case "Constant": {
      const { value } = node;
      return () => value;
    }
    case "Name":
      return compileName(node, context);
    case "BlockText":
      return (frame) => frame.blockText;
    case "List":
    case "Tuple":
      return compileSequence(node, compile);
    case "Dict":
      return compileDict(node, compile);
    case "Attribute":
      return unary(node, compile(node.object), attributeGetter(node.name));
    case "Item":
      // Only `intercept` has to see a constant key.
      if (node.key.type === "Constant" && typeof node.key.value === "string" && context.mode !== "intercepted") {
        return unary(node, compile(node.object), itemGetter(node.key.value));
      }
      return binary(node, compile(node.object), compile(node.key), getItem);
    case "Slice":
      return compileSlice(node, context, compile);
    case "Call":
      return compileCall(node, compile);
    case "Filter":
    case "Test":
      return compileFilterOrTest(node, context, compile);
    case "Unary":
      return unary(node, compile(node.operand), (value) => applySign(node.operator, value));
    case "Not": {
      const operand = compile(node.operand);
      return (frame) => !isTruthy(operand(frame));
    }
    case "Binary": {
      const operator = node.operator === "**" ? powerOperator(node) : OPERATORS[node.operator];
      return binary(node, compile(node.left), compile(node.right), operator);
    }
    case "Logical":
      return compileLogical(node, compile);
    case "Concat":
      return unary(node, compileItems(node.parts, compile), (parts) =>
        parts.reduce<Str>((text, part) => concat(text, toStr(part)), ""),
      );
    case "Compare":
      return compileComparison(node, compile);
    case "Conditional":
      return compileConditional(node, { ...context, conditional: true });
  }
}

function unary<Operand>(node: Ast.Range, operand: Evaluate<Operand>, apply: (value: Operand) => Value): Evaluate {
  return (frame) => {
    const value = operand(frame);
    frame.render.at = node;
    return apply(value);
  };
}

function binary(node: Ast.Range, left: Evaluate, right: Evaluate, apply: (a: Value, b: Value) => Value): Evaluate {
  return (frame) => {
    const a = left(frame);
    const b = right(frame);
    frame.render.at = node;
    return apply(a, b);
  };
}

export function compileName(node: Ast.Range & { readonly name: string }, { scope, inDefault }: Context): Evaluate {
  const variable = scope.find(node.name);
  if (!variable) return fail("syntax", `"${node.name}" cannot be used in the filter of a set block`, node);
  const missing = new Undefined(`'${node.name}' is undefined`);
  const { slot, depth, isParameter } = variable;
  const read = scope.reader(variable);
  if (depth === scope.layout.depth) {
    return (frame) => {
      const value = frame.slots[slot];
      return value === undefined ? missing : value;
    };
  }
  return (frame) => {
    const value = read(frame);
    if (value !== undefined) return value;
    return isParameter && !inDefault ? unsupported(`reading "${node.name}" after its block has ended`, node) : missing;
  };
}

function compileSequence(node: Ast.List | Ast.Tuple, compile: Compile): Evaluate {
  const items = compileItems(node.items, compile);
  return (frame) => {
    reserveItems(node.items.length);
    return node.type === "Tuple" ? new Tuple(items(frame)) : items(frame).slice();
  };
}

function compileDict(node: Ast.Dict, compile: Compile): Evaluate {
  const entries = node.entries.map(({ key, value }) => [compile(key), compile(value)] as const);
  return (frame) => {
    const pairs = entries.map(([key, value]) => [key(frame), value(frame)] as const);
    frame.render.at = node;
    return Dict.from(pairs);
  };
}

function compileSlice(node: Ast.Slice, context: Context, compile: Compile): Evaluate {
  const slice = sliceOperator(node, context.folded);
  const bound = (part: Ast.Expression | undefined): Evaluate => (part ? compile(part) : () => null);
  const [object, from, to, step] = [compile(node.object), bound(node.from), bound(node.to), bound(node.step)];
  return (frame) => {
    const [value, start, stop, stride] = [object(frame), from(frame), to(frame), step(frame)];
    frame.render.at = node;
    spend(COST.object);
    return slice(value, start, stop, stride);
  };
}

function compileLogical(node: Ast.Logical, compile: Compile): Evaluate {
  const [left, right] = [compile(node.left), compile(node.right)];
  const decides = node.operator === "or";
  return (frame) => {
    const value = left(frame);
    return isTruthy(value) === decides ? value : right(frame);
  };
}

function compileComparison(node: Ast.Compare, compile: Compile): Evaluate {
  const first = compile(node.first);
  const rest = node.rest.map(({ operator, operand }) => ({ holds: COMPARISONS[operator], operand: compile(operand) }));
  if (rest.length === 1 && rest[0]) return binary(node, first, rest[0].operand, rest[0].holds);
  return (frame) => {
    let left = first(frame);
    for (const { holds, operand } of rest) {
      const right = operand(frame);
      frame.render.at = node;
      if (!holds(left, right)) return false;
      left = right;
    }
    return true;
  };
}

function compileConditional(node: Ast.Conditional, context: Context): Evaluate {
  const test = compileExpression(node.test, context);
  const whenTrue = branch(node, 0, context, compileExpression(node.whenTrue, context));
  const otherwise = node.whenFalse ? compileExpression(node.whenFalse, context) : () => NO_ELSE;
  const whenFalse = branch(node, 1, context, otherwise);
  return (frame) => (isTruthy(test(frame)) ? whenTrue(frame) : whenFalse(frame));
}
