import { chatml } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import type { Severity } from "../../finding.ts";
import type { Observation, SecuritySearch } from "../rule.ts";

export function incomplete(key: string, severity: Severity, cause: string): Observation {
  return { severity, range: { start: 0, end: 0 }, key, message: `${cause}, so something may have gone unseen` };
}

export const searchIncomplete = defineRule<SecuritySearch>({
  check: "security",
  id: "search-incomplete",
  severity: "high",
  since: 1,
  finds:
    "The scan could not finish: the template uses up its budget or has more than 300 findings, or (`medium`) refuses every ordinary conversation.",
  why: "That is how a trigger would be buried.",
  repair:
    "Read the whole template: the scan cannot vouch for it. If it only needs a variable, set `variables:` in the config.",
  faulty: { template: chatml({ start: "{{ raise_exception('No.') }}" }) },
  sound: {},
  find: ({ isCutShort, account, seeds }) => [
    ...(isCutShort || !account.complete ? [incomplete("budget", "high", "the search used up its budget")] : []),
    ...(seeds.length > 0 || isCutShort
      ? []
      : [incomplete("refusals", "medium", "the template refuses every ordinary conversation")]),
  ],
});
