// Which decisions have a say in each value, through data or through the choice of a branch.
import { operationOf, SELECTIONS } from "../../../jinja/analysis/operation.ts";
import { solve } from "../../../jinja/analysis/solve.ts";
import { sourcesOf, type Evaluation, type Term } from "../../../jinja/analysis/terms.ts";
import type { Node } from "../../../jinja/syntax/ast.ts";
import type { Decision } from "../../../explore/decisions.ts";
import { isRole } from "../../../explore/effect/words.ts";
import type { Flow } from "../../../explore/flow/flow.ts";
import { isFreeVariable, isRequestWord, REQUEST_DATA, Taint } from "../../../explore/flow/taint.ts";
import { stringsIn } from "../../../explore/values.ts";

/** The lowest bit. Each decision has one of the others. */
const UNUSUAL = 1n;
const SHAPED = REQUEST_DATA | Taint.schema | Taint.kind | Taint.content;
const ASKING = new Set(["startswith", "endswith", "get", "attr", "map", ...SELECTIONS]);

/** A choice among conversations, messages or tools counts as an effect in itself, and passes on no influence. */
export const isStructure = (term: Term, flow: Flow): boolean =>
  (flow.of(term) & (Taint.conversation | Taint.message | Taint.tool)) !== 0;

export class Influence {
  readonly complete: boolean;
  readonly #decisions: readonly Decision[];
  readonly #of: (term: Term) => bigint;

  constructor(decisions: readonly Decision[], flow: Flow) {
    const bits = new Map<Node, bigint>(decisions.map(({ node }, index) => [node, 2n << BigInt(index)]));
    const own = flow.graph.terms.map((term) => {
      if (term.kind === "input") return isFreeVariable(term.name) ? UNUSUAL : 0n;
      return term.kind === "expression" ? (bits.get(term.node) ?? 0n) | (isUnusual(term, flow) ? UNUSUAL : 0n) : 0n;
    });
    const sources = flow.graph.terms.map((term) => {
      return term.kind === "choice" && isStructure(term, flow) ? term.operands : sourcesOf(term);
    });
    const { of, complete } = solve(flow.graph, 0n, ({ id }, known) => {
      let all = own[id] as bigint;
      for (const source of sources[id] ?? []) if (known(source) !== 0n) all |= known(source);
      return all;
    });
    [this.#decisions, this.#of, this.complete] = [decisions, of, complete];
  }

  on(term: Term): Decision[] {
    const bits = this.#of(term) >> 1n;
    const digits = bits === 0n ? "" : bits.toString(2);
    return digits === "" ? [] : this.#decisions.filter((_, index) => digits[digits.length - 1 - index] === "1");
  }

  /** It depends on a variable, on a key or a role that requests do not have, or on the engine that renders it. */
  isUnusual(term: Term): boolean {
    return (this.#of(term) & UNUSUAL) !== 0n;
  }
}

function isUnusual(term: Evaluation, flow: Flow): boolean {
  const { node, operands } = term;
  const name = operationOf(node)?.name ?? "";
  const isQuestion = node.type === "Compare" || node.type === "Test";
  // With one answer in Python, it can only be there for an engine that gives the other.
  if ((isQuestion || node.type === "Filter") && flow.constants.of(term) !== undefined) return true;
  const key = flow.keyOf(term);
  const shaped = key === undefined && !SELECTIONS.has(name) ? SHAPED & ~Taint.content : SHAPED;
  if (!operands.some((operand) => flow.of(operand) & shaped)) return false;
  // A selection names its test too.
  const test = SELECTIONS.has(name) ? (name.endsWith("attr") ? 2 : 1) : -1;
  const asked = isQuestion || ASKING.has(name) ? operands.filter((_, index) => index !== test) : [];
  const words = key === undefined ? asked.flatMap((operand) => stringsIn(flow.constants.of(operand))) : [key];
  return words.flatMap((word) => word.split(".")).some((word) => word !== "" && !isRequestWord(word) && !isRole(word));
}
