// The values that need nothing from a render's variables.
import { evaluateConstant, isTruthy, textOf, type Value } from "../inspect.ts";
import type { Expression, Node } from "../syntax/ast.ts";
import type { Evaluation, Graph, Term } from "./terms.ts";

const MOST_FOLDS = 4000;
/** A fold that fails may have run to its own limit. */
const FAILED_FOLD = 10;
const LONGEST_TEXT = 100_000;

export class Constants {
  readonly #graph: Graph;
  readonly #values: (Value | undefined)[] = [];
  /** In a macro, most expressions fold to the same value in every call. */
  readonly #latest = new Map<Node, { operands: readonly Value[]; value: Value | undefined }>();
  #folds = 0;

  constructor(graph: Graph) {
    this.#graph = graph;
    for (const term of graph.terms) this.#values.push(this.#valueOf(term));
  }

  /** False if there was more to fold than the limit allows. */
  get complete(): boolean {
    return this.#folds <= MOST_FOLDS;
  }

  of(term: Term): Value | undefined {
    return this.#values[term.id];
  }

  /** Every value that an expression is known to take, as it may in the calls of a macro. */
  allAt(node: Node): Value[] {
    return this.#graph
      .termsOf(node)
      .map((term) => this.of(term))
      .filter((value) => value !== undefined);
  }

  /** The value of an expression that is constant wherever it is evaluated. */
  at(node: Node): Value | undefined {
    const terms = this.#graph.termsOf(node);
    const last = terms.at(-1);
    return last && terms.every((term) => this.of(term) !== undefined) ? this.of(last) : undefined;
  }

  /** The same, where it is a string. */
  textAt(node: Node | undefined): string | undefined {
    return node && textOf(this.at(node) ?? null);
  }

  #valueOf(term: Term): Value | undefined {
    if (term.kind === "text") return term.node.text;
    if (term.kind === "expression") return term.value ? this.of(term.value) : this.#fold(term);
    const values = term.operands.map((operand) => this.of(operand));
    const [first, second] = values;
    if (term.kind === "output") {
      const texts = values.map((value) => textOf(value ?? null));
      const length = texts.reduce((sum, text) => sum + (text?.length ?? Infinity), 0);
      return length <= LONGEST_TEXT ? texts.join("") : undefined;
    }
    const test = term.kind === "choice" ? this.of(term.test) : undefined;
    if (test !== undefined) return isTruthy(test) ? first : second;
    const isPassedOn =
      term.kind === "choice" || (term.kind === "merge" && term.role !== "rest" && term.role !== "turns");
    return isPassedOn && values.every((value) => value === first) ? first : undefined;
  }

  #fold({ node, operands: terms }: Evaluation): Value | undefined {
    if (node.type === "Constant") return node.value;
    const operands = terms.map((term) => this.of(term));
    if (!operands.every((operand) => operand !== undefined)) return undefined;
    const latest = this.#latest.get(node);
    if (latest?.operands.every((operand, index) => operand === operands[index])) return latest.value;
    if (this.#folds++ > MOST_FOLDS) return undefined;
    const names = new Map(terms.map((term, index) => [(term as Evaluation).node, String(index)]));
    const value = evaluateConstant(
      withNames(node, names),
      new Map(operands.map((each, index) => [String(index), each])),
    );
    if (value === undefined) this.#folds += FAILED_FOLD;
    this.#latest.set(node, { operands, value });
    return value;
  }
}

/** A copy of an expression in which each of its operands is a name. */
function withNames(node: Expression, names: ReadonlyMap<unknown, string>): Expression {
  const copy = (part: unknown): unknown => {
    if (names.has(part)) return { type: "Name", name: names.get(part), start: node.start, end: node.end };
    if (typeof part !== "object" || part === null) return part;
    if (Array.isArray(part)) return part.map(copy);
    return Object.fromEntries(Object.entries(part).map(([key, value]) => [key, copy(value)]));
  };
  return copy(node) as Expression;
}
