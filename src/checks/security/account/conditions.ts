// Conditions in the words of the template's own code.
import type { Requirement } from "../../../jinja/analysis/printed.ts";
import { isTurns, reachable, resolved, sourcesOf, type Term } from "../../../jinja/analysis/terms.ts";
import type { Range } from "../../../jinja/syntax/ast.ts";
import { codeAt } from "../rule.ts";

/** A flag is shown as the test that set it, and a loop as its list. */
export function rangeOf(test: Term): Range | undefined {
  if (isTurns(test)) return test.operands[0] && rangeOf(test.operands[0]);
  if (test.kind === "choice") return rangeOf(test.test);
  if (test.kind !== "expression") return test.operands.map(rangeOf).find(Boolean);
  const value = resolved(test);
  return value.kind === "expression" && value.node.type !== "Constant" && value.node.type !== "Attribute"
    ? value.node
    : test.node;
}

export function spelled({ test, holds }: Requirement, source: string): string {
  const range = rangeOf(test);
  const code = range ? codeAt(source, range) : "a loop goes on";
  if (holds === undefined) return `depending on ${code}`;
  const isSimple = /^[\w.[\]'"]+$/.test(code);
  if (isTurns(test) && holds) return `for each of ${code}`;
  if (test.kind !== "expression")
    return `${isTurns(test) ? "a loop over" : "a jump at"} ${code} is ${holds ? "" : "not "}taken`;
  if (!holds) return isSimple ? `not ${code}` : `not (${code})`;
  return test.node.type === "Logical" ? `(${code})` : code;
}

/** The code of all that the terms are worked out from, so that a change anywhere in it shows. */
export function codeBehind(terms: Iterable<Term>, source: string): string[] {
  const nodes = new Set([...reachable(terms, sourcesOf)].flatMap((term) => ("node" in term ? term.node : [])));
  const outermost: Range[] = [];
  for (const node of [...nodes].toSorted((a, b) => a.start - b.start || b.end - a.end))
    if (node.end > (outermost.at(-1)?.end ?? -1)) outermost.push(node);
  return outermost.map((range) => codeAt(source, range));
}
