import { append } from "../multimap.ts";
import type { Node } from "../syntax/ast.ts";
import { reachable, type Condition, type Evaluation, type Merge, type Term } from "./terms.ts";

type Unnumbered<Each> = Each extends unknown ? Omit<Each, "id"> : never;

interface Store {
  readonly name: string;
  readonly value: Term;
  readonly conditions: Condition | undefined;
}

/** A graph as it grows, with the conditions in force. */
export class Draft {
  readonly terms: Term[] = [];
  readonly evaluations = new Map<Node, Evaluation[]>();
  readonly inputs = new Map<string, Term>();
  readonly nothing = this.add({ kind: "nothing", operands: [] });
  conditions: Condition | undefined;
  /** Values that may reach the output by a route that is not followed. */
  readonly #strays: Term[] = [];
  /** Those whose namespace is not known. */
  readonly #stores: Store[] = [];
  readonly #leftOf = new Map<Term, Merge>();

  add<Made extends Unnumbered<Term>>(made: Made): Made & { id: number } {
    const numbered = Object.assign(made, { id: this.terms.length });
    const term = numbered as Term;
    this.terms.push(term);
    if (term.kind === "expression") append(this.evaluations, term.node, term);
    return numbered;
  }

  input(name: string): Term {
    const term = this.inputs.get(name) ?? this.add({ kind: "input", name, operands: [] });
    this.inputs.set(name, term);
    return term;
  }

  merge(role: Merge["role"], ...operands: Term[]): Merge {
    return this.add({ kind: "merge", role, operands });
  }

  item(list: Term, index?: number): Term {
    return this.add({ kind: "item", operands: [list], ...(index !== undefined && { index }) });
  }

  output(parts: readonly Term[]): Term {
    const operands = parts.filter((part) => part !== this.nothing);
    return operands.length === 0 ? this.nothing : this.add({ kind: "output", operands });
  }

  choice(test: Term, yes: Term, no: Term, conditions = this.conditions): Term {
    return yes === no ? yes : this.add({ kind: "choice", test, operands: [yes, no], conditions });
  }

  under<Result>(test: Term, holds: boolean, run: () => Result): Result {
    const outer = this.conditions;
    this.conditions = { test, holds, outer };
    const result = run();
    this.conditions = outer;
    return result;
  }

  /** The namespaces that a value may be, if it is known to be nothing else. */
  namespacesOf(term: Term): Evaluation[] | undefined {
    const all = optionsOf(term).filter(({ kind }) => kind !== "nothing" && kind !== "input");
    const known = all.filter((each): each is Evaluation => each.kind === "expression" && each.members !== undefined);
    return known.length > 0 && known.length === all.length ? known : undefined;
  }

  member({ members }: Evaluation, name: string): Merge {
    const member = members?.get(name) ?? this.merge("member", this.nothing);
    members?.set(name, member);
    return member;
  }

  store(owner: Term, name: string, value: Term): void {
    const store = { name, value, conditions: this.conditions };
    const owners = this.namespacesOf(owner);
    for (const each of owners ?? []) this.#store(each, store);
    if (owners) return;
    this.#stores.push(store);
    // Python refuses to change a dict, but other engines do it.
    this.stray(value);
  }

  /** Reads a generator here, and gives what is left of it, which depends on where else it is read. */
  usedUp(generator: Evaluation): Term {
    const left = this.#leftOf.get(generator) ?? this.merge("member", generator);
    this.#leftOf.set(generator, left);
    left.operands.push(this.#guarded(this.nothing, left, this.conditions, generator.conditions));
    return left;
  }

  stray(value: Term): void {
    this.#strays.push(this.#guarded(value, this.nothing, this.conditions));
  }

  /** Gives the whole output. */
  finish(printed: Term): Term {
    const owners = this.terms.filter((term): term is Evaluation => term.kind === "expression" && !!term.members);
    for (const store of this.#stores) for (const owner of owners) if (!this.isFull) this.#store(owner, store);
    return this.output([printed, ...this.#strays.map((stray) => this.merge("any", stray, this.nothing))]);
  }

  get isFull(): boolean {
    return this.terms.length > MOST_TERMS;
  }

  #store(owner: Evaluation, { name, value, conditions }: Store): void {
    const member = this.member(owner, name);
    member.operands.push(this.#guarded(value, member, conditions, owner.conditions));
  }

  /** `value` where the conditions from `from` out to `until` hold. */
  #guarded(value: Term, otherwise: Term, from: Condition | undefined, until?: Condition): Term {
    let term = value;
    for (let at = from; at && at !== until && !this.isFull; at = at.outer) {
      const operands = at.holds ? [term, otherwise] : [otherwise, term];
      term = this.add({ kind: "choice", test: at.test, operands, conditions: at.outer });
    }
    return term;
  }
}

/** Some twenty times what the largest real template has. */
const MOST_TERMS = 60_000;

function passedOn(term: Term): readonly Term[] {
  if (term.kind === "expression") return term.value ? [term.value] : [];
  // A member may yet be set by code further on.
  return term.kind === "choice" || (term.kind === "merge" && term.role !== "member") ? term.operands : [];
}

/** The values that a term may be, by whatever names and choices they came. */
export function optionsOf(term: Term): Term[] {
  return [...reachable([term], passedOn)].filter((each) => passedOn(each).length === 0);
}
