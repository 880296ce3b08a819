// Tells whether an edit has touched a piece of a template, wherever in the source the edit was made.
import { append } from "../multimap.ts";
import type { Node } from "../syntax/ast.ts";
import { reachable, sourcesOf, type Graph, type Term } from "./terms.ts";

/**
 * Describes all that a node is part of: the values that it reads, the conditions that it stands under, what is computed
 * from it, and both sides of whatever it decides. Comments, layout and unrelated code leave the description as it is.
 * Undefined for a node that the graph does not know.
 */
export function surroundingsIn(graph: Graph): (node: Node) => string | undefined {
  const users = new Map<Term, Term[]>();
  for (const term of graph.terms) for (const source of sourcesOf(term)) append(users, source, term);
  return (node) => {
    const own = graph.terms.filter((term) => "node" in term && term.node === node);
    if (own.length === 0) return undefined;
    const dependent = reachable(own, (term) => users.get(term) ?? []);
    const parts = graph.terms.flatMap((term): [string, Term][] => {
      if (!dependent.has(term)) return [];
      if (term.kind !== "choice") return own.includes(term) || computes(term) ? [["value", term]] : [];
      if (dependent.has(term.test)) return [["decides", term]];
      return [[`under ${term.operands.map((side) => dependent.has(side)).join()}`, term.test]];
    });
    return JSON.stringify([parts.map(([role]) => role), described(parts.map(([, term]) => term))]);
  };
}

/** The whole of what a template does, on the same terms. */
export const behaviourOf = (graph: Graph): string => JSON.stringify(described([graph.output]));

/** A name or a namespace only holds values, and their uses are followed one by one. */
const computes = (term: Term): boolean => term.kind === "expression" && !term.value && !term.members;

/** The terms and all that they are made from, numbered in the order met, so that equal graphs give equal lists. */
function described(starts: readonly Term[]): unknown[] {
  const partsOf = (term: Term): readonly Term[] => (term.kind === "output" ? printedBy(term) : sourcesOf(term));
  const terms = [...reachable(starts, partsOf)];
  const numbers = new Map(terms.map((term, index) => [term, index]));
  const numbered = (some: readonly Term[]): unknown[] => some.map((term) => numbers.get(term));
  return [numbered(starts), ...terms.map((term) => [term.kind, labelOf(term), numbered(partsOf(term))])];
}

const printedBy = ({ operands }: Term): Term[] =>
  operands.filter((part) => part.kind !== "text" || part.node.text.trim() !== "");

function labelOf(term: Term): unknown {
  switch (term.kind) {
    case "expression":
      return shapeOf(term.node);
    case "text":
      return term.node.text.trim();
    case "input":
      return term.name;
    case "merge":
      return term.role;
    case "item":
      return term.index;
    default:
      return undefined;
  }
}

/** A node without its place and its children. */
function shapeOf(node: Node): string {
  return JSON.stringify(node, (key, value: unknown) => {
    if (key === "start" || key === "end") return undefined;
    if (typeof value === "bigint") return `${value}n`;
    return value !== node && typeof value === "object" && value !== null && "type" in value ? null : value;
  });
}
