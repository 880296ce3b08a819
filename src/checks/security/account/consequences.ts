// What each decision can do to a prompt, from the data flow alone.
import { identityOf } from "../../../jinja/analysis/identity.ts";
import { calls } from "../../../jinja/analysis/operation.ts";
import type { Passage } from "../../../jinja/analysis/passages.ts";
import {
  conditionsIn,
  type Choice,
  type Condition,
  type Evaluation,
  type Term,
} from "../../../jinja/analysis/terms.ts";
import { append } from "../../../jinja/multimap.ts";
import type { Decision } from "../../../explore/decisions.ts";
import type { Flow } from "../../../explore/flow/flow.ts";
import { SAID, Taint } from "../../../explore/flow/taint.ts";
import { isStructure, type Influence } from "./influence.ts";

/** What may be in the prompt when a test goes one way, and is not sure to be there when it goes the other. */
export interface Consequence {
  readonly test: Term;
  /** Absent where the test is no yes or no, but an index, a count or something to look for. */
  readonly holds?: boolean;
  /** Those around the test. */
  readonly conditions: Condition | undefined;
  readonly passages: readonly Passage[];
  /** What is sure to be there when it goes the other way. */
  readonly instead: readonly Passage[];
  /** The values that hold the request's own text. */
  readonly said: readonly Term[];
  /** Such as `eos_token`, or the date. */
  readonly others: readonly Term[];
  readonly refuses?: true;
}

/** A value taken apart as far as it is only joined or chosen. Equal texts and equal values have one key. */
interface Pieces {
  readonly possible: ReadonlyMap<string, Passage | Term>;
  readonly certain: ReadonlySet<string>;
}

const NONE = { passages: [], instead: [], said: [], others: [] };
const DEEPEST = 200;
/** Pieces gathered, in all values together. */
const MOST_PIECES = 2_000_000;

export class Consequences {
  readonly #flow: Flow;
  readonly #byDecision = new Map<Decision, Consequence[]>();
  readonly #pieces = new Map<Term, Pieces>();
  #work = 0;

  constructor(decisions: readonly Decision[], influence: Influence, flow: Flow) {
    this.#flow = flow;
    const byNode = new Map(decisions.map((decision) => [decision.node, decision]));
    const add = (steering: readonly Decision[], found: () => Consequence[]): void => {
      for (const consequence of steering.length > 0 && this.complete ? found() : [])
        for (const decision of steering) append(this.#byDecision, decision, consequence);
    };
    for (const term of decisions.length > 0 ? flow.graph.terms : []) {
      const isPrinted = flow.printing.terms.has(term);
      if (term.kind === "choice" && isPrinted) add(influence.on(term.test), () => this.ofChoice(term));
      if (term.kind !== "expression") continue;
      if (calls(term.node, "raise_exception"))
        for (const { test, holds, outer } of conditionsIn(term.conditions))
          add(influence.on(test), () => [{ ...NONE, test, holds, conditions: outer, refuses: true }]);
      if (!isPrinted || term.value) continue;
      const { selectors, isWhole } = flow.passages.makeupOf(term);
      for (const selector of selectors) add(influence.on(selector), () => [this.#ofSelection(term, selector)]);
      const own = byNode.get(term.node);
      if (own && !isWhole) add([own], () => [this.#ofSelection(term, term)]);
    }
    // Which messages or tools there are matters wherever they go.
    for (const term of decisions.length > 0 ? flow.graph.terms : [])
      if (term.kind === "choice" && !flow.printing.terms.has(term) && isStructure(term, flow))
        add(influence.on(term.test), () => this.ofChoice(term));
  }

  get complete(): boolean {
    return this.#work <= MOST_PIECES;
  }

  of(decision: Decision): readonly Consequence[] {
    return this.#byDecision.get(decision) ?? [];
  }

  ofChoice({ test, operands, conditions }: Choice): Consequence[] {
    const [yes, no] = operands.map((operand) => this.#piecesOf(operand, 0)) as [Pieces, Pieces];
    const beyond = (one: Pieces, other: Pieces, holds: boolean): Consequence => {
      const extra = [...one.possible].flatMap(([key, piece]) => (other.certain.has(key) ? [] : piece));
      const instead = [...other.certain].flatMap((key) => other.possible.get(key) ?? []).filter(isPassage);
      return { ...this.#held(extra, test.id), instead, test, holds, conditions };
    };
    return [beyond(yes, no, true), beyond(no, yes, false)];
  }

  #ofSelection(term: Evaluation, test: Term): Consequence {
    const { passages, parts } = this.#flow.passages.makeupOf(term);
    const selected = parts.filter((part) => part !== test);
    return { ...this.#held([...passages, ...selected], term.id), instead: [], test, conditions: term.conditions };
  }

  /** The request's text counts as it stood before the term `since`: what had been added to it by then is not new. */
  #held(pieces: readonly (Passage | Term)[], since: number): Pick<Consequence, "passages" | "said" | "others"> {
    const flow = this.#flow;
    const terms = pieces.filter((piece): piece is Term => !isPassage(piece));
    const isSaid = (term: Term): boolean => (flow.of(term) & SAID) !== 0;
    const inner = flow.passages.within(terms, (term) => !isSaid(term) || term.id > since);
    this.#work += inner.length;
    const others = terms.filter(
      (term) => !isSaid(term) && flow.constants.of(term) === undefined && !(flow.of(term) & Taint.kind),
    );
    return { passages: [...pieces.filter(isPassage), ...inner], said: terms.filter(isSaid), others };
  }

  #piecesOf(term: Term, depth: number): Pieces {
    const known = this.#pieces.get(term);
    if (known) return known;
    const { passages, parts, isWhole } = this.#flow.passages.makeupOf(term);
    const isChosen = term.kind === "choice";
    const isOpen =
      (isWhole && term.kind !== "input" && !(term.kind === "expression" && parts.length + passages.length === 0)) ||
      isChosen;
    let pieces: Pieces;
    if (isOpen && depth < DEEPEST && this.complete) {
      const inner = parts.map((part) => this.#piecesOf(part, depth + 1));
      const own = passages.map((passage) => [`"${passage.text}`, passage] as const);
      const certain = inner.flatMap((each) => [...each.certain]);
      pieces = {
        possible: new Map([...inner.flatMap(({ possible }) => [...possible]), ...own]),
        certain: new Set(
          isChosen
            ? certain.filter((key) => inner.every((each) => each.certain.has(key)))
            : [...certain, ...own.map(([key]) => key)],
        ),
      };
    } else {
      const key = identityOf(term);
      pieces = { possible: new Map([[key, term]]), certain: new Set([key]) };
    }
    this.#work += pieces.possible.size;
    this.#pieces.set(term, pieces);
    return pieces;
  }
}

const isPassage = (piece: Passage | Term): piece is Passage => "text" in piece;
