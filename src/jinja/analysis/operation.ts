import type { Arguments, Expression, Node } from "../syntax/ast.ts";
import { children } from "../syntax/walk.ts";

/** A filter, a test or a method call, which differ only in spelling. */
export interface Operation {
  readonly name: string;
  readonly subject: Expression;
  readonly args: readonly Expression[];
}

function argumentsOf({ positional, keywords, spread, spreadKeywords }: Arguments): Expression[] {
  return [
    ...positional,
    ...keywords.map(({ value }) => value),
    ...[spread, spreadKeywords].flatMap((each) => each ?? []),
  ];
}

export const isPath = ({ type }: Node): boolean => type === "Name" || type === "Attribute" || type === "Item";

export function operationOf(node: Node): Operation | undefined {
  if (node.type === "Filter" || node.type === "Test") {
    return { name: node.name, subject: node.operand, args: argumentsOf(node.args) };
  }
  if (node.type !== "Call") return undefined;
  const { callee } = node;
  const args = argumentsOf(node.args);
  if (callee.type === "Attribute") return { name: callee.name, subject: callee.object, args };
  if (callee.type !== "Item" || callee.key.type !== "Constant" || typeof callee.key.value !== "string")
    return undefined;
  return { name: callee.key.value, subject: callee.object, args };
}

/** The values that an expression works on. For a method call, the first is its object. */
export function operandsOf(node: Expression): Expression[] {
  const operation = operationOf(node);
  return operation ? [operation.subject, ...operation.args] : (children(node) as Expression[]);
}

export function calls(node: Node, name: string): boolean {
  return node.type === "Call" && node.callee.type === "Name" && node.callee.name === name;
}

/** Operations whose result is a number that says something about their subject. */
export const MEASURES: ReadonlySet<string> = new Set(
  "length count wordcount find rfind index rindex int float".split(" "),
);

export const SELECTIONS: ReadonlySet<string> = new Set(["select", "reject", "selectattr", "rejectattr"]);

/** Filters that give a generator. */
export const LAZY: ReadonlySet<string> = new Set([...SELECTIONS, ..."map unique batch slice reverse items".split(" ")]);

/** Operations that compare values with each other, where no comparison is spelled. */
export const COMPARING: ReadonlySet<string> = new Set("sort unique groupby min max changed".split(" "));

/** Filters that can follow a dotted path into each item. */
export const BY_ATTRIBUTE: ReadonlySet<string> = new Set(
  "map selectattr rejectattr sort groupby unique sum min max join".split(" "),
);

export const TRIMMING: ReadonlySet<string> = new Set(["strip", "lstrip", "rstrip", "trim"]);

export const CLASSIFIERS: ReadonlySet<string> = new Set(
  "isupper islower istitle isdigit isdecimal isnumeric isalpha isalnum isascii isprintable".split(" "),
);
