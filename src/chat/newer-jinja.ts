// transformers 5.27.1 refuses to store an attribute that starts with `_` on a namespace.
import type { Call, Node, Range } from "../jinja/syntax/ast.ts";
import type { Variant } from "../jinja/variant.ts";
import { NEWER_TRANSFORMERS } from "./transformers.ts";

/** The names that a node spells out for a namespace. One that is computed as the template runs is not seen. */
function storedNames(node: Node): unknown[] {
  if (node.type === "Assign" || node.type === "AssignBlock") {
    return node.target.type === "NamespaceTarget" ? [node.target.attribute] : [];
  }
  if (node.type !== "Call" || node.callee.type !== "Name" || node.callee.name !== "namespace") return [];
  const { keywords, positional, spreadKeywords } = node.args;
  const entries = [...positional, spreadKeywords].flatMap((each) => (each?.type === "Dict" ? each.entries : []));
  return [...keywords.map(({ name }) => name), ...entries.map(({ key }) => key.type === "Constant" && key.value)];
}

function raising(message: string, { start, end }: Range): Call {
  const positional = [{ type: "Constant", value: message, start, end } as const];
  const args = { positional, keywords: [], spread: undefined, spreadKeywords: undefined };
  return { type: "Call", callee: { type: "Name", name: "raise_exception", start, end }, args, start, end };
}

export const NEWER_JINJA: Variant = {
  rewrite(node) {
    const name = storedNames(node).find((each): each is string => typeof each === "string" && each.startsWith("_"));
    if (name === undefined) return node;
    const value = raising(
      `transformers ${NEWER_TRANSFORMERS} refuses the namespace attribute ${name}, which starts with _`,
      node,
    );
    return node.type === "Call" ? value : { type: "Output", value, start: node.start, end: node.end };
  },
};
