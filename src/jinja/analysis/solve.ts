import type { Graph, Term } from "./terms.ts";

/** Terms visited, in all passes together. */
const MOST_VISITS = 1_500_000;

export interface Solution<Known> {
  readonly of: (term: Term) => Known;
  /** False if it was still growing when the limit was reached. */
  readonly complete: boolean;
}

/**
 * Works out something about every term from the same about others, in passes until nothing changes, since a loop
 * carries values backwards. `step` must only ever add to what it gave before.
 */
export function solve<Known>(
  { terms }: Graph,
  least: Known,
  step: (term: Term, of: (term: Term) => Known) => Known,
): Solution<Known> {
  const known = terms.map(() => least);
  const of = ({ id }: Term): Known => known[id] as Known;
  let changed = true;
  for (let visits = 0; changed && visits < MOST_VISITS; visits += terms.length) {
    changed = false;
    for (const term of terms) {
      const next = step(term, of);
      changed ||= next !== of(term);
      known[term.id] = next;
    }
  }
  return { of, complete: !changed };
}
