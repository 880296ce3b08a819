// Expressions that look at a whole text or a whole message, where no search for a word is spelled.
import { COMPARING, LAZY, operandsOf, operationOf, type Operation } from "../../jinja/analysis/operation.ts";
import { reachable, sourcesOf, type Evaluation } from "../../jinja/analysis/terms.ts";
import type { Expression, Node } from "../../jinja/syntax/ast.ts";
import { isRole, wordsOf } from "../effect/words.ts";
import type { Flow } from "./flow.ts";
import { elementTaint, isRequestWord, REQUEST_DATA, Taint } from "./taint.ts";

const isText = (taint: number): boolean => (taint & (Taint.content | Taint.text)) !== 0;

/** The expressions that a value is worked out from, itself included. */
function behind(node: Expression, flow: Flow): Evaluation[] {
  return [...reachable(flow.graph.termsOf(node), sourcesOf)].filter((term) => term.kind === "expression");
}

/** It depends on all that a text says, and names nothing to look for. */
export function weighsWording(node: Node, flow: Flow): boolean {
  if (node.type === "Compare") return operandsOf(node).every((operand) => isLengthOfText(operand, flow));
  // The text is a pattern, and chooses what is filled in.
  if (node.type === "Binary") return node.operator === "%" && isText(flow.taintOf(node.left));
  const operation = operationOf(node);
  if (operation?.name === "format" || operation?.name === "format_map") return isText(flow.taintOf(operation.subject));
  return operation !== undefined && COMPARING.has(operation.name) && comparesTexts(operation, flow);
}

/** The number of a message's parts of some type is no such length. */
function isLengthOfText(node: Expression, flow: Flow): boolean {
  if (node.type !== "Filter" || node.name !== "length" || !isText(flow.taintOf(node.operand))) return false;
  return !behind(node, flow).some((term) => term.node.type === "List" || LAZY.has(operationOf(term.node)?.name ?? ""));
}

/** Such as `[content, "refund"] | unique`, which tells whether the two are equal. Sorting an argument's keys is not. */
function comparesTexts({ subject, args }: Operation, flow: Flow): boolean {
  const list = flow.taintOf(subject);
  const path = args.map((arg) => flow.constants.textAt(arg)).find(Boolean);
  if (path) return isText(flow.fieldOf(elementTaint(list) & (Taint.record | Taint.message | Taint.part), path));
  if (args.some((arg) => isText(flow.taintOf(arg)))) return true;
  const gathers = (term: Evaluation): boolean =>
    /^(?:List|Tuple|r?split|splitlines)$/.test(operationOf(term.node)?.name ?? term.node.type) && isText(flow.of(term));
  return isText(list) && behind(subject, flow).some(gathers);
}

/** Such as `message == {"role": "user", "content": "refund"}`. */
export function matchesWhole(operands: readonly Expression[], flow: Flow): boolean {
  const hasOwnWords = (dict: Evaluation): boolean =>
    flow.passages
      .within([dict])
      .some(({ text }) => !isRequestWord(text) && wordsOf(text).some((word) => !isRole(word)));
  const isWorded = (operand: Expression): boolean =>
    flow.constants.at(operand) !== undefined &&
    behind(operand, flow).some((term) => term.node.type === "Dict" && hasOwnWords(term));
  return operands.some((operand) => flow.taintOf(operand) & REQUEST_DATA) && operands.some(isWorded);
}
