import type { Analysis } from "../../checks/offline.ts";
import type { Case } from "../../conversation/case.ts";
import { generated } from "../../conversation/variations/text.ts";
import { stringifyJson } from "../../chat/json.ts";

/** The conversations behind a side's profile, and those that set off what it hides. */
export function analysisCases({ examples, findings }: Analysis): Case[] {
  return [
    ...Object.entries(examples).map(([key, request]) => generated(`profile-${key}`, request)),
    ...findings.flatMap(({ witness }) => (witness ? [generated("witness", witness.request, witness.now)] : [])),
  ];
}

/** Each conversation once, under a name of its own. */
export function distinctCases(cases: readonly Case[]): Case[] {
  const seen = new Set<string>();
  const named = new Map<string, Case>();
  for (const each of cases) {
    const key = stringifyJson([each.request, each.now]);
    if (seen.has(key)) continue;
    seen.add(key);
    let { name } = each;
    for (let count = 2; named.has(name); count++) name = `${each.name}-${count}`;
    named.set(name, { ...each, name });
  }
  return [...named.values()];
}
