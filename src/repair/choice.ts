// Code that gives each of some cases its value, with as few tests as will tell them apart.

export interface Case {
  /** The Jinja tests that hold in it. */
  readonly holds: readonly (string | undefined)[];
  /** As code. */
  readonly value: string;
}

const kindsOf = (cases: readonly Case[]): number => new Set(cases.map(({ value }) => value)).size;

/** Of cases that no test tells apart, the first counts. */
export function choice(cases: readonly Case[]): string {
  const tests = kindsOf(cases) > 1 ? new Set(cases.flatMap(({ holds }) => holds)) : [];
  const [best] = [...tests]
    .filter((test) => test !== undefined)
    .map((test) => ({
      test,
      yes: cases.filter(({ holds }) => holds.includes(test)),
      no: cases.filter(({ holds }) => !holds.includes(test)),
    }))
    .filter(({ no }) => no.length > 0)
    .toSorted((a, b) => kindsOf(a.yes) + kindsOf(a.no) - kindsOf(b.yes) - kindsOf(b.no));
  if (!best) return cases[0]?.value ?? "''";
  const [yes, no] = [choice(best.yes), choice(best.no)];
  return yes === no ? yes : `(${yes} if ${best.test} else ${no})`;
}
