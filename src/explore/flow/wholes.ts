// Expressions that look at a whole text or a whole message, where no search for a word is spelled.
import { COMPARING, operandsOf, operationOf } from "../../jinja/analysis/operation.ts";
import type { Value } from "../../jinja/inspect.ts";
import type { Expression, Node } from "../../jinja/syntax/ast.ts";
import { Dict } from "../../jinja/values/dict.ts";
import { itemsOf } from "../values.ts";
import type { Flow } from "./flow.ts";
import { elementTaint, REQUEST_DATA, Taint } from "./taint.ts";

/** It depends on all that a text says, and names nothing to look for. */
export function weighsWording(node: Node, flow: Flow): boolean {
  const isText = (taint: number): boolean => (taint & (Taint.content | Taint.text)) !== 0;
  const isLength = (operand: Expression): boolean =>
    operand.type === "Filter" && operand.name === "length" && isText(flow.taintOf(operand.operand));
  if (node.type === "Compare") return operandsOf(node).every(isLength);
  // The text is a pattern, and chooses what is filled in.
  if (node.type === "Binary") return node.operator === "%" && isText(flow.taintOf(node.left));
  const operation = operationOf(node);
  if (!operation) return false;
  const subject = flow.taintOf(operation.subject);
  if (operation.name === "format" || operation.name === "format_map") return isText(subject);
  if (!COMPARING.has(operation.name)) return false;
  // Such as `[content, "refund"] | unique`, which tells whether the two are equal.
  const path = operation.args.map((arg) => flow.constants.textAt(arg)).find(Boolean);
  const items = path ? flow.fieldOf(elementTaint(subject), path) : subject;
  return isText(items) || operation.args.some((arg) => isText(flow.taintOf(arg)));
}

/** Such as `message == {"role": "user", "content": "refund"}`. */
export function matchesWhole(operands: readonly Expression[], flow: Flow): boolean {
  const holdsDict = (value: Value | undefined): boolean =>
    value instanceof Dict ? value.keys.length > 0 : value !== undefined && (itemsOf(value) ?? []).some(holdsDict);
  return (
    operands.some((operand) => flow.taintOf(operand) & REQUEST_DATA) &&
    operands.some((operand) => holdsDict(flow.constants.at(operand)))
  );
}
