// Where the request's text is a key, a name in the template's code is compared with it as a string would be.
import type { Expression, Node } from "../../jinja/syntax/ast.ts";
import type { Flow } from "./flow.ts";
import { BY_ATTRIBUTE, calls, operationOf } from "../../jinja/analysis/operation.ts";
import { elementTaint, fieldTaint, NAMED, Taint } from "./taint.ts";

/** A name that is looked up in a dict whose keys the request chooses. */
export interface Question {
  readonly name: string;
  /** The taint of that dict. */
  readonly holder: number;
}

export function questionOf(node: Node, flow: Flow): Question | undefined {
  const ask = (holder: number, name: string | undefined): Question | undefined =>
    holder & NAMED && name !== undefined ? { name, holder } : undefined;
  if (node.type === "Attribute") return ask(flow.taintOf(node.object), node.name);
  if (node.type === "Item") return ask(flow.taintOf(node.object), flow.constants.textAt(node.key));
  const operation = operationOf(node);
  if (!operation) return undefined;
  const { name, subject, args } = operation;
  if (name === "get" || name === "attr") return ask(flow.taintOf(subject), flow.constants.textAt(args[0]));
  if (node.type !== "Filter" || !BY_ATTRIBUTE.has(name)) return undefined;
  const path = name.endsWith("attr") ? args[0] : node.args.keywords.find((each) => each.name === "attribute")?.value;
  // A list of the template's own has the taint of its items.
  let holder = elementTaint(flow.taintOf(subject)) | (flow.taintOf(subject) & Taint.properties);
  for (const step of flow.constants.textAt(path)?.split(".") ?? []) {
    if (holder & NAMED) return ask(holder, step);
    holder = fieldTaint(holder, step);
  }
  return undefined;
}

/** The `values` of a `**values` whose keys the request chooses. */
export function spreadOf(node: Node, flow: Flow): Expression | undefined {
  const isApplied = node.type === "Call" || node.type === "Filter" || node.type === "Test";
  const spread = isApplied ? node.args.spreadKeywords : undefined;
  return spread && flow.taintOf(spread) & NAMED ? spread : undefined;
}

/** It builds a dict with the request's text for a key, which may replace a key of the template's own. */
export function makesKeys(node: Node, flow: Flow): boolean {
  const builds =
    node.type === "Dict" || calls(node, "dict") || calls(node, "namespace") || operationOf(node)?.name === "fromkeys";
  return builds && (flow.taintOf(node) & Taint.keyed) !== 0;
}
