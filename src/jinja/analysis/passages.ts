// What the text of each value is made of: passages that the template spells, and other values.
import { textOf } from "../inspect.ts";
import type { Range } from "../syntax/ast.ts";
import type { Constants } from "./constants.ts";
import { calls, CLASSIFIERS, MEASURES, operationOf, SELECTIONS, TRIMMING } from "./operation.ts";
import { reachable, type Condition, type Evaluation, type Term } from "./terms.ts";

/** Stands for a value that is printed within a passage. */
export const GAP = "…";

/** Text of the template's own that is written in one go. */
export interface Passage {
  readonly text: string;
  readonly range: Range;
  /** Those in force where it is spelled, which need not be where it is printed. */
  readonly conditions: Condition | undefined;
}

export interface Makeup {
  readonly passages: readonly Passage[];
  /** The values whose text may be in it. */
  readonly parts: readonly Term[];
  /** The values that decide how much of the rest is, as an index or a count does. */
  readonly selectors: readonly Term[];
  /** All of its passages and parts are in it, whitespace aside. */
  readonly isWhole: boolean;
}

const EMPTY: Makeup = { passages: [], parts: [], selectors: [], isWhole: true };
const SEARCHING = new Set(
  "split rsplit partition rpartition removeprefix removesuffix sort unique groupby attr".split(" "),
);

export class Passages {
  readonly #constants: Constants;
  readonly #known: Makeup[] = [];

  constructor(constants: Constants) {
    this.#constants = constants;
  }

  makeupOf(term: Term): Makeup {
    return (this.#known[term.id] ??= this.#makeup(term));
  }

  /** Every passage that may be in a value. `enters` can keep the search out of some of its parts. */
  within(terms: Iterable<Term>, enters: (term: Term) => boolean = () => true): Passage[] {
    const all = reachable([...terms].filter(enters), (term) => this.makeupOf(term).parts.filter(enters));
    return [...all].flatMap((term) => this.makeupOf(term).passages);
  }

  #makeup(term: Term): Makeup {
    if (term.kind === "output" || isJoining(term) || this.#spelled(term) !== undefined) return this.#joined(term);
    if (term.kind === "loop") return { ...EMPTY, parts: term.operands.slice(0, 1), isWhole: false };
    if (term.kind !== "expression") return { ...EMPTY, parts: term.operands, isWhole: term.operands.length === 0 };
    return term.value ? { ...EMPTY, parts: [term.value] } : this.#computed(term);
  }

  #spelled(term: Term): string | undefined {
    if (term.kind === "text") return term.node.text;
    if (term.kind !== "expression" || term.node.type !== "Constant") return undefined;
    const { value } = term.node;
    return typeof value === "number" || typeof value === "bigint" ? String(value) : textOf(value);
  }

  /** A passage runs on over the values in it, and ends at a statement. */
  #joined(whole: Term): Makeup {
    const passages: Passage[] = [];
    const parts: Term[] = [];
    let open: Passage | undefined;
    let gap = "";
    const close = (): void => {
      if (open) passages.push({ ...open, text: open.text + gap });
      [open, gap] = [undefined, ""];
    };
    const pending = whole.kind === "output" ? whole.operands.toReversed() : [whole];
    for (let term = pending.pop(); term; term = pending.pop()) {
      const text = this.#spelled(term);
      if (isJoining(term)) pending.push(...term.operands.toReversed());
      else if (text === undefined || !("node" in term)) {
        parts.push(term);
        if (term.kind === "expression") gap = GAP;
        else close();
      } else {
        const range = { start: (open?.range ?? term.node).start, end: term.node.end };
        [open, gap] = [{ text: (open?.text ?? "") + gap + text, range, conditions: term.conditions }, ""];
      }
    }
    close();
    return { ...EMPTY, passages, parts };
  }

  #computed(term: Evaluation): Makeup {
    const { node, operands, conditions, members } = term;
    const name = operationOf(node)?.name ?? "";
    const isAnswer =
      node.type === "Compare" || node.type === "Test" || node.type === "Not" || /^(starts|ends)with$/.test(name);
    const isNumber = MEASURES.has(name) && name !== "int";
    if (isAnswer || isNumber || CLASSIFIERS.has(name) || calls(node, "raise_exception")) return EMPTY;
    const [, ...args] = operands;
    const isBlank = (arg: Term): boolean => textOf(this.#constants.of(arg) ?? null)?.trim() === "";
    if ((TRIMMING.has(name) || name === "string" || name === "safe") && args.every(isBlank))
      return { ...EMPTY, parts: operands.slice(0, 1) };
    const isSize = (arg: Term): boolean =>
      node.type === "Filter" && name !== "format" && typeof this.#constants.of(arg) === "number";
    const parts = operands.filter((operand, index) => passesOn(term, name, index) && !(index > 0 && isSize(operand)));
    const isScaled = node.type === "Binary" || name === "default" || name === "d";
    const selectors = operands.filter(
      (operand, index) => isScaled || !parts.includes(operand) || (name !== "" && index > 0),
    );
    // The names of keywords become keys, and what is worked out from passages is one too.
    const keys = node.type === "Call" && calls(node, "dict") ? node.args.keywords.map((keyword) => keyword.name) : [];
    const texts = [keys.join(GAP), textOf(this.#constants.of(term) ?? null) ?? ""].filter(Boolean);
    const passages = texts.map((text) => ({ text, range: node, conditions }));
    return { passages, parts: [...parts, ...(members?.values() ?? [])], selectors, isWhole: false };
  }
}

function isJoining(term: Term): boolean {
  if (term.kind !== "expression") return false;
  return term.node.type === "Concat" || (term.node.type === "Binary" && term.node.operator === "+");
}

/** Whether the text of an operand can be in the result, as opposed to being looked for or naming something. */
function passesOn({ node }: Evaluation, name: string, index: number): boolean {
  if (index === 0) return true;
  if (
    node.type === "Item" ||
    node.type === "Slice" ||
    SEARCHING.has(name) ||
    SELECTIONS.has(name) ||
    TRIMMING.has(name)
  )
    return false;
  return index > 1 || (name !== "replace" && name !== "get" && name !== "map");
}
