// What is known of chats, laid over the analysis: which part of a request each value may come from.
import { Constants } from "../../jinja/analysis/constants.ts";
import { graphOf } from "../../jinja/analysis/graph.ts";
import { calls, MEASURES, operationOf, SELECTIONS } from "../../jinja/analysis/operation.ts";
import { solve } from "../../jinja/analysis/solve.ts";
import { conditionsIn, isTurns, type Evaluation, type Graph, type Term } from "../../jinja/analysis/terms.ts";
import { textOf } from "../../jinja/inspect.ts";
import type { Body, Call, Node } from "../../jinja/syntax/ast.ts";
import { Passages } from "../../jinja/analysis/passages.ts";
import { printingOf, type Printing } from "../../jinja/analysis/printed.ts";
import * as taints from "./taint.ts";

const { Taint } = taints;

const ELEMENT_FILTERS = new Set(["first", "last", "random", "min", "max"]);
const PRINTING = new Set("string tojson pprint join format lower upper trim replace split".split(" "));
const OVER_TURNS = Taint.conversation | Taint.count;
const OVER_LIST = taints.LISTS | Taint.content | Taint.amount;

export class Flow {
  readonly graph: Graph;
  readonly constants: Constants;
  readonly passages: Passages;
  #printing: Printing | undefined;
  /** False if the template is too large for all of it to be followed. */
  readonly complete: boolean;
  /** The members of the template's own dicts, which are followed by name. */
  readonly #members = new Map<string, number>();
  #of: (term: Term) => number = () => Taint.none;

  constructor(body: Body) {
    this.graph = graphOf(body);
    this.constants = new Constants(this.graph);
    this.passages = new Passages(this.constants);
    const { complete } = solve<number>(this.graph, Taint.none, (term, of) => {
      this.#of = of;
      return of(term) | this.#term(term);
    });
    this.complete = complete && this.graph.complete && this.constants.complete;
  }

  get printing(): Printing {
    return (this.#printing ??= printingOf(this.graph, this.passages));
  }

  /** Whether the template can print this text of its own. */
  writes(text: string): boolean {
    return this.printing.printed.some(({ passage }) => passage.text.includes(text.trim()));
  }

  /** The name that an expression looks up in its first operand. */
  keyOf({ node, operands }: Evaluation): string | undefined {
    if (node.type === "Attribute") return node.name;
    return node.type === "Item" || operationOf(node)?.name === "get" ? this.textOf(operands[1]) : undefined;
  }

  of(term: Term | undefined): number {
    return term ? this.#of(term) : Taint.none;
  }

  /** Of an expression, wherever it is evaluated. */
  taintOf(node: Node): number {
    return this.#all(this.graph.termsOf(node));
  }

  textOf(term: Term | undefined): string | undefined {
    return term && textOf(this.constants.of(term) ?? null);
  }

  #all(terms: readonly Term[]): number {
    return terms.reduce((taint, term) => taint | this.#of(term), 0);
  }

  #term(term: Term): number {
    if (term.kind === "expression") return term.value ? this.#of(term.value) : this.#expression(term);
    const [first, all] = [this.of(term.operands[0]), this.#all(term.operands)];
    switch (term.kind) {
      case "input":
        return taints.globalTaint(term.name);
      case "output":
        // What a macro makes of a schema is mostly the template's own text. A run still shows the labels in it.
        return taints.printedTaint(all) & ~Taint.label;
      case "item":
        return term.index === undefined ? taints.elementTaint(first) : taints.unpackedTaint(first, term.index);
      case "loop":
        return (
          (first & OVER_TURNS ? Taint.loop : Taint.none) |
          (first & OVER_LIST ? Taint.listLoop : Taint.none) |
          (first & Taint.text ? Taint.textLoop : Taint.none)
        );
      case "merge":
        return term.role === "rest" ? taints.listTaint(all) : term.role === "turns" ? first : all;
      default:
        return all;
    }
  }

  #expression(term: Evaluation): number {
    const { node, operands } = term;
    const [first, second] = operands;
    const all = this.#all(operands);
    switch (node.type) {
      case "Attribute":
        return this.fieldOf(this.of(first), node.name);
      case "Item":
        return this.#item(this.of(first), second);
      case "Slice":
        return this.of(first);
      case "List":
      case "Tuple":
        return taints.listTaint(all);
      case "Dict": {
        const keys = operands.filter((_, index) => index % 2 === 0);
        for (const [index, key] of keys.entries()) this.#store(this.textOf(key) ?? "", operands[2 * index + 1]);
        return Taint.record | taints.keyedTaint(this.#all(keys));
      }
      case "Concat":
        return taints.printedTaint(all);
      case "Compare":
      case "Test":
      case "Not":
        return Taint.none;
      case "Binary":
        return all | (node.operator === "+" && this.#isTally(operands) ? this.#repeats(term) : Taint.none);
      case "Call":
      case "Filter": {
        const operation = operationOf(node);
        if (operation) return this.#operation(operation.name, operands);
        return node.type === "Call" ? this.#call(node, term) : all;
      }
      default:
        return all;
    }
  }

  #store(name: string, value: Term | undefined): void {
    this.#members.set(name, (this.#members.get(name) ?? Taint.none) | this.of(value));
  }

  /** Such as `ns.turns + 1`, which counts the turns of the loops around it. */
  #isTally(operands: readonly Term[]): boolean {
    const isMember = (term: Term): boolean =>
      term.kind === "expression" && "object" in term.node && (this.of(term.operands[0]) & Taint.record) !== 0;
    return operands.some(isMember) && operands.some((term) => typeof this.constants.of(term) === "number");
  }

  /** What the number of turns of the loops around it depends on. */
  #repeats({ conditions }: Evaluation): number {
    const lists = this.#all(conditionsIn(conditions).flatMap(({ test }) => (isTurns(test) ? test : [])));
    return (
      (lists & OVER_TURNS ? Taint.count : Taint.none) |
      (lists & Taint.text ? Taint.measure : Taint.none) |
      (lists & OVER_LIST ? Taint.amount : Taint.none)
    );
  }

  /** Of what a dotted `path` finds in a value. */
  fieldOf(object: number, path: string): number {
    return path.split(".").reduce((taint, name) => {
      const member = taint & Taint.record ? (this.#members.get(name) ?? Taint.none) : Taint.none;
      return taints.fieldTaint(taint, name) | member;
    }, object);
  }

  #item(object: number, key: Term | undefined): number {
    const name = this.textOf(key);
    return name === undefined ? taints.elementTaint(object) : this.fieldOf(object, name);
  }

  #operation(name: string, operands: readonly Term[]): number {
    const [, ...args] = operands;
    const [first, ...others] = args;
    const subject = this.of(operands[0]);
    const element = taints.elementTaint(subject);
    if (MEASURES.has(name)) return taints.measuredTaint(subject);
    if (ELEMENT_FILTERS.has(name)) return element;
    if (SELECTIONS.has(name)) return subject;
    if (name === "fromkeys") return Taint.record | taints.keyedTaint(this.of(first));
    if (name === "get" || name === "attr") return this.#item(subject, first) | this.#all(others);
    if (name === "groupby") return subject | taints.listTaint(this.#item(element, first));
    if (name === "map" || name === "join") {
      const fields = args.reduce((taint, arg) => taint | this.fieldOf(element, this.textOf(arg) ?? ""), 0);
      if (fields & taints.WORDING || name === "map") return taints.listTaint(fields | (element & taints.STEERING));
    }
    return PRINTING.has(name) ? taints.printedTaint(this.#all(operands)) : this.#all(operands);
  }

  #call(node: Call, { operands: [callee, ...given], members }: Evaluation): number {
    if (!calls(node, "namespace") && !calls(node, "dict"))
      return (this.of(callee) & taints.STEERING) | this.#all(given);
    const { positional, keywords, spreadKeywords } = node.args;
    for (const [index, { name }] of keywords.entries()) this.#store(name, given[positional.length + index]);
    for (const [name, member] of members ?? []) this.#store(name, member);
    const pairs = this.#all(given.slice(0, positional.length));
    // In a list of pairs, any text may be a key.
    const keys = pairs & (Taint.text | Taint.toolName | Taint.label | Taint.id);
    return Taint.record | pairs | (spreadKeywords ? this.of(given.at(-1)) : Taint.none) | taints.keyedTaint(keys);
  }
}
