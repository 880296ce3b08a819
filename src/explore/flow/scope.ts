import type { Value } from "../../jinja/inspect.ts";
import type { CallBlock, Macro } from "../../jinja/syntax/ast.ts";
import { append } from "../../jinja/multimap.ts";

/** What is known of a value without running the template. */
export interface Fact {
  readonly taint: number;
  readonly constant?: Value | undefined;
  readonly macro?: Macro | CallBlock | undefined;
}

export function either(facts: readonly Fact[]): Fact {
  const [first] = facts;
  return {
    taint: facts.reduce((taint, fact) => taint | fact.taint, 0),
    constant: facts.every(({ constant }) => constant === first?.constant) ? first?.constant : undefined,
    macro: facts.find(({ macro }) => macro)?.macro,
  };
}

export class Scope {
  readonly #own = new Map<string, Fact>();
  readonly #parent: Scope | undefined;

  constructor(parent?: Scope) {
    this.#parent = parent;
  }

  get(name: string): Fact | undefined {
    return this.#own.get(name) ?? this.#parent?.get(name);
  }

  set(name: string, fact: Fact): void {
    this.#own.set(name, fact);
  }

  /** After an `if`, a name holds what any one of its arms left in it. */
  join(arms: readonly Scope[], unset: (name: string) => Fact): void {
    const assigned = new Map<string, Fact[]>();
    for (const arm of arms) {
      for (const [name, fact] of arm.#own) append(assigned, name, fact);
    }
    for (const [name, facts] of assigned) {
      this.set(name, either(facts.length < arms.length ? [...facts, this.get(name) ?? unset(name)] : facts));
    }
  }
}
