// Every passage that a template can print, with the conditions under which it does.
import type { Passage, Passages } from "./passages.ts";
import type { Graph, Term } from "./terms.ts";

/** A test that went one way or, without `holds`, a value that has a say. */
export interface Requirement {
  readonly test: Term;
  readonly holds?: boolean;
}

export interface Printed {
  readonly passage: Passage;
  /** Whenever it is printed, all that one of these requires has held. */
  readonly ways: readonly (readonly Requirement[])[];
}

/** Past this many ways to one value, only what they share is kept. */
const MOST_WAYS = 4;
/** Past this, only the innermost requirements are kept. */
const LONGEST_WAY = 48;
/** Requirements looked at. */
const MOST_WORK = 5_000_000;

export interface Printing {
  readonly printed: readonly Printed[];
  /** The terms whose text can reach the output. */
  readonly terms: ReadonlySet<Term>;
  readonly complete: boolean;
}

const isLiteral = (term: Term): boolean => term.kind === "expression" && term.node.type === "Constant";

export function printingOf({ output }: Graph, passages: Passages): Printing {
  type Way = readonly Requirement[];
  const requirements = new Map<string, Requirement>();
  const required = (way: Way, test: Term, holds?: boolean): Way => {
    const key = `${test.id} ${holds}`;
    const requirement = requirements.get(key) ?? { test, ...(holds !== undefined && { holds }) };
    requirements.set(key, requirement);
    return way.includes(requirement) ? way : [...way.slice(1 - LONGEST_WAY), requirement];
  };
  const ways = new Map<Term, Way[]>();
  const queue: (readonly [Term, Way])[] = [[output, []]];
  let work = 0;
  for (const [term, arrived] of queue) {
    const known = ways.get(term) ?? [];
    const held = new Set(known.length > 0 ? arrived : []);
    if ((work += (1 + arrived.length) * (1 + known.length)) > MOST_WORK) break;
    if (known.some((way) => way.every((each) => held.has(each)))) continue;
    const isShared = (each: Requirement): boolean => known.every((other) => other.includes(each));
    const way = known.length < MOST_WAYS ? arrived : arrived.filter(isShared);
    ways.set(term, [...known.filter((other) => !way.every((each) => other.includes(each))), way]);
    const { parts, selectors } = passages.makeupOf(term);
    for (const [index, part] of parts.entries()) {
      const others = selectors.filter((selector) => selector !== part && !isLiteral(selector));
      const chosen = term.kind === "choice" ? required(way, term.test, index === 0) : way;
      if (part.kind !== "nothing")
        queue.push([part, others.reduce((all, selector) => required(all, selector), chosen)]);
    }
  }
  const printed = [...ways].flatMap(([term, all]) =>
    passages.makeupOf(term).passages.map((passage) => ({ passage, ways: all })),
  );
  return { printed, terms: new Set(ways.keys()), complete: work <= MOST_WORK };
}
