import { TESTS } from "../filters/registry.ts";
import type { Compare, Expression, Test } from "../syntax/ast.ts";
import { compact } from "../text/compact.ts";
import { isOwnHash } from "../values/dict.ts";
import { hasArguments } from "./arguments.ts";
import type { Context } from "./context.ts";
import { compileOperand } from "./expressions.ts";
import { Step, type Next, type Question } from "./steps.ts";

/** A compiled condition, which gives its first step once it is told where each answer leads. */
export type Fork = (yes: Next, no: Next) => Step;

/** Comparing with a text this short costs no more than any other step. */
const SHORT = 64;

const negated =
  (fork: Fork): Fork =>
  (yes, no) =>
    fork(no, yes);

export function compileCondition(node: Expression, context: Context): Fork {
  // `intercept` has to see the value of each part.
  return (context.mode !== "intercepted" && takeApart(node, context)) || ask("truthy", node, node, context);
}

function takeApart(node: Expression, context: Context): Fork | undefined {
  if (node.type === "Not") return negated(compileCondition(node.operand, context));
  if (node.type === "Test") return askTest(node, context);
  if (node.type === "Compare") return askComparison(node, context);
  if (node.type !== "Logical") return undefined;
  const [left, right] = [compileCondition(node.left, context), compileCondition(node.right, context)];
  return node.operator === "and" ? (yes, no) => left(right(yes, no), no) : (yes, no) => left(yes, right(yes, no));
}

function ask(question: Question, node: Expression, subject: Expression, context: Context, text = ""): Fork {
  const operand = compileOperand(subject, context);
  return (yes, no) => new Step(question, node, yes, { operand, text, otherwise: no });
}

function askTest(node: Test, context: Context): Fork | undefined {
  const { name, operand } = node;
  if (hasArguments(node.args) || context.library.tests.get(name) !== TESTS.get(name)) return undefined;
  return name === "defined" || name === "string" ? ask(name, node, operand, context) : undefined;
}

function askComparison(node: Compare, context: Context): Fork | undefined {
  const [only, ...more] = node.rest;
  if (!only || more.length > 0) return undefined;
  const { operator, operand } = only;
  const isEquality = operator === "==" || operator === "!=";
  if (!isEquality && operator !== "in" && operator !== "not in") return undefined;
  const [subject, literal] = isEquality ? [node.first, operand] : [operand, node.first];
  const text = literal.type === "Constant" ? literal.value : undefined;
  if (typeof text !== "string" || text.length > SHORT || !isOwnHash(text)) return undefined;
  const fork = ask(isEquality ? "equals" : "contains", node, subject, context, compact(text));
  return operator === "==" || operator === "in" ? fork : negated(fork);
}
