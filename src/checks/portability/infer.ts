// The kinds of value that each expression may have, laid over the analysis. A test narrows what it asks about.
import { graphOf } from "../../jinja/analysis/graph.ts";
import { identityOf } from "../../jinja/analysis/identity.ts";
import { operationOf } from "../../jinja/analysis/operation.ts";
import { conditionsIn, type Evaluation, type Term } from "../../jinja/analysis/terms.ts";
import type { Body, Expression } from "../../jinja/syntax/ast.ts";
import {
  isOnly,
  itemKinds,
  only,
  passing,
  REQUEST_VARIABLES,
  resultKinds,
  union,
  UNKNOWN,
  without,
  type Kinds,
} from "./kinds.ts";

/** Far more than any real template needs. Past it, tests no longer tell anything, which bounds the work. */
const MOST_NARROWINGS = 500_000;
const PAIRS = new Set(["items", "dictsort"]);

export function inferKinds(body: Body): (expression: Expression) => Kinds {
  const graph = graphOf(body);
  const known: Kinds[] = [];
  const identities: string[] = [];
  const identity = (term: Term): string => (identities[term.id] ??= identityOf(term));
  const of = (term: Term | undefined): Kinds => (term && known[term.id]) ?? UNKNOWN;
  const valueOf = (term: Term | undefined): Kinds => (of(term).has("stale") ? without(of(term), "stale") : of(term));
  // A variable that is set from a stale one is not stale itself.
  const held = (term: Term | undefined): Kinds => (term?.kind === "expression" ? valueOf(term) : of(term));
  let narrowings = 0;

  /** What is left of the `kinds` of `subject` once `test` has gone one way. */
  function narrowed(kinds: Kinds, subject: string, test: Term | undefined, holds: boolean): Kinds {
    if (test?.kind !== "expression" || narrowings++ > MOST_NARROWINGS) return kinds;
    const { node } = test;
    const [first, second] = test.operands;
    const asks = (term: Term | undefined, name: string, passes: boolean): Kinds =>
      term && identity(term) === subject ? passing(kinds, name, passes) : kinds;
    if (node.type === "Not") return narrowed(kinds, subject, first, !holds);
    if (node.type === "Test") return asks(first, node.name, holds);
    if (node.type === "Logical") {
      const goesOn = node.operator === "and";
      const both = narrowed(narrowed(kinds, subject, first, goesOn), subject, second, holds);
      return holds === goesOn ? both : either(narrowed(kinds, subject, first, holds), both);
    }
    if (node.type !== "Compare") return holds ? asks(test, "none", false) : kinds;
    const [{ operator, operand } = {}] = node.rest;
    const withNone = operand?.type === "Constant" && operand.value === null;
    return withNone ? asks(first, "none", holds !== (operator === "!=")) : kinds;
  }

  function evaluated(term: Evaluation): Kinds {
    const { node, operands, value, conditions } = term;
    const part = (each: Expression): Kinds =>
      valueOf(operands.find((operand) => operand.kind === "expression" && operand.node === each));
    // A member that starts as a counter or as text stays one; any other start is a placeholder.
    const start = value?.kind === "merge" && value.role === "member" ? valueOf(value.operands[0]) : UNKNOWN;
    const isKept = node.type === "Attribute" && (isOnly(start, "number") || isOnly(start, "string"));
    const kinds = node.type === "Name" ? held(value) : isKept ? start : resultKinds(node, part);
    if (node.type !== "Name" && node.type !== "Attribute" && node.type !== "Item") return kinds;
    return conditionsIn(conditions).reduce(
      (left, { test, holds }) => narrowed(left, identity(term), test, holds),
      kinds,
    );
  }

  function itemOf(list: Term | undefined, index: number | undefined): Kinds {
    if (index === undefined) return valueOf(list).has("arguments") ? only("string") : itemKinds(valueOf(list));
    const pairs = list?.kind === "item" ? list.operands[0] : undefined;
    if (pairs?.kind !== "expression" || !PAIRS.has(operationOf(pairs.node)?.name ?? "")) return UNKNOWN;
    return index === 0 ? only("string") : itemKinds(valueOf(pairs.operands[0]));
  }

  function kindsOf(term: Term): Kinds {
    const [first] = term.operands;
    switch (term.kind) {
      case "expression":
        return evaluated(term);
      case "input":
        return REQUEST_VARIABLES.get(term.name) ?? UNKNOWN;
      case "output":
        return only("string");
      case "item":
        return itemOf(first, term.index);
      case "choice":
        return term.operands
          .map((arm, index) => narrowed(held(arm), identity(arm), term.test, index === 0))
          .reduce(either);
      default:
        return term.kind === "merge" && term.role === "inherited" ? union(of(first), only("stale")) : UNKNOWN;
    }
  }

  for (const term of graph.terms) known.push(kindsOf(term));
  return (expression) => {
    const terms = graph.termsOf(expression);
    return terms.length === 0 ? UNKNOWN : terms.map(of).reduce(either);
  };
}

/** That a test was once asked of an unknown value is no sign that it ever passes. */
function either(a: Kinds, b: Kinds): Kinds {
  if (a === b) return a;
  const all = union(a, b);
  return all.has("unknown") ? new Set([...all].filter((kind) => kind === "unknown" || kind === "stale")) : all;
}
