// What each name holds at one point. Which variable a name means is for the evaluator's own `Scope` to say.
import { partsInScope, type Scope, type Variable } from "../compile/scope.ts";
import type { Node } from "../syntax/ast.ts";
import type { Term } from "./terms.ts";

/** One run of a scope. */
export interface Names {
  readonly scope: Scope;
  /** Where a variable that has not been set gets its value. */
  readonly outer: Names | undefined;
  /** For the body of a loop, the names that it sets. */
  readonly renewed?: ReadonlySet<string>;
}

/** The variables that one way through the template has set, over those that were set before it. */
export class Variables {
  readonly own = new Map<Variable, { readonly name: string; readonly term: Term }>();
  readonly #before: Variables | undefined;

  constructor(before?: Variables) {
    this.#before = before;
  }

  set({ scope }: Names, name: string, term: Term): void {
    this.own.set(scope.variable(name), { name, term });
  }

  /** `term` is absent for an input. `inherited` says that a loop sets the name, and may not have yet. */
  read(names: Names, name: string): { term: Term | undefined; inherited: boolean } {
    let inherited = false;
    for (let at: Names | undefined = names; at; at = at.outer) {
      const variable = at.scope.find(name);
      const term = variable && this.#get(variable);
      if (term) return { term, inherited };
      inherited ||= at.renewed?.has(name) === true;
    }
    return { term: undefined, inherited };
  }

  #get(variable: Variable): Term | undefined {
    return this.own.get(variable)?.term ?? (this.#before && this.#before.#get(variable));
  }
}

/** The names that statements set in the scope that they stand in. */
export function namesSetIn(nodes: readonly Node[]): string[] {
  return nodes.flatMap((node) => (node.type === "NameTarget" ? node.name : namesSetIn(partsInScope(node))));
}
