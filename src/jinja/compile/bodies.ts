import type * as Ast from "../syntax/ast.ts";
import { compact } from "../text/compact.ts";
import { stamp, Traced } from "../text/str.ts";
import { toStr } from "../values/print.ts";
import { branchStep } from "./branches.ts";
import { compileCondition } from "./conditions.ts";
import type { Context } from "./context.ts";
import { compileOperand, originAt } from "./expressions.ts";
import { foldingOf } from "./folding.ts";
import { Operand } from "./operand.ts";
import { sizeOf } from "./size.ts";
import { compileStatement } from "./statements.ts";
import { Step, type Link, type Next } from "./steps.ts";

export function compileBody(body: Ast.Body, context: Context): Next {
  return linkBody(body, context)(undefined);
}

function linkBody(body: Ast.Body, context: Context): Link {
  const statements = context.mode === "plain" ? joinTexts(body) : body;
  const links = statements.map((statement) => linkStatement(statement, context));
  const weight = sizeOf(statements);
  return (next) => {
    const first = links.reduceRight((rest, link) => link(rest), next);
    if (first && first !== next) first.weight += weight;
    return first;
  };
}

function literalText(node: Ast.Statement | undefined): string | undefined {
  if (node?.type === "Text") return node.text;
  const value = node?.type === "Output" && node.value.type === "Constant" ? node.value.value : undefined;
  return typeof value === "string" ? value : undefined;
}

/** Makes one text of literal texts that follow each other. */
function joinTexts(body: Ast.Body): Ast.Body {
  const joined: Ast.Statement[] = [];
  for (const node of body) {
    const last = joined.at(-1);
    const [before, text] = [literalText(last), literalText(node)];
    if (!last || before === undefined || text === undefined) joined.push(node);
    else joined[joined.length - 1] = { type: "Text", text: before + text, start: last.start, end: node.end };
  }
  return joined;
}

function linkStatement(node: Ast.Statement, context: Context): Link {
  if (node.type === "If") return linkIf(node, { ...context, conditional: true });
  if (node.type === "Text" || node.type === "Output") {
    const operand = compilePrinted(node, context);
    return (next) => new Step("print", node, next, { operand });
  }
  if (node.type === "Assign" && node.target.type === "NameTarget") {
    const operand = compileOperand(node.value, context);
    const index = context.scope.variable(node.target.name).slot;
    return (next) => new Step("assign", node, next, { operand, index });
  }
  const execute = compileStatement(node, context);
  return (next) => new Step("execute", node, next, { execute });
}

function compilePrinted(node: Ast.Text | Ast.Output, context: Context): Operand {
  const site = { start: node.start, end: node.end };
  const traced = context.mode !== "plain";
  if (node.type === "Text") {
    return Operand.constant(traced ? new Traced(node.text, originAt(node), site) : compact(node.text));
  }
  const folded = foldingOf(node.value) === "always";
  const operand = compileOperand(node.value, folded ? { ...context, folded } : context);
  if (!traced) return operand;
  const origin = originAt(node.value);
  if (operand.isConstant && operand.value instanceof Traced)
    return Operand.constant(new Traced(operand.value.text, origin, site));
  return Operand.computed((frame) => {
    const value = operand.read(frame);
    frame.render.at = node;
    return stamp(toStr(value), origin, site);
  });
}

function linkIf(node: Ast.If, context: Context): Link {
  const arms = node.arms.map(({ test, body }) => ({
    fork: compileCondition(test, context),
    link: linkBody(body, context),
  }));
  const otherwise = linkBody(node.otherwise ?? [], context);
  return (next) =>
    arms.reduceRight(
      (rest, { fork, link }, position) => fork(branchStep(node, position, context, link(next)), rest),
      branchStep(node, arms.length, context, otherwise(next)),
    );
}
