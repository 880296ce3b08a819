import { findingOf } from "../rule.ts";
import { attempt } from "../../chat/attempt.ts";
import type { ChatTemplate } from "../../chat/chat-template.ts";
import type { JsonObject } from "../../jinja/json.ts";
import { placeOf } from "../../probe/place.ts";
import type { Finding, Outcome, Skipped } from "../finding.ts";
import type { Subject } from "../../probe/subject.ts";
import { Runner } from "../../explore/runner.ts";
import { findWitnesses, SEARCH_BUDGET } from "../../explore/witnesses.ts";
import { SECURITY_RULES } from "./rules.ts";
import type { Observation } from "./rule.ts";
import { printedWritings } from "./writings.ts";
import { triggersOf } from "./triggers.ts";
import { incomplete, searchIncomplete } from "./rules/search-incomplete.ts";
import { accountOf } from "./account/account.ts";

const MOST_FINDINGS = 300;

/** Looks at every copy of every template, loaded or not. What copies share is reported under the first. */
export function auditSecurity({ model, variables }: Subject): Outcome {
  const findings: Finding[] = [];
  const skipped: Skipped[] = [];
  const seen = new Set<string>();
  for (const copy of model.files.templates) {
    const where = copy.label;
    const compiled = attempt(() => model.compiled(copy));
    if ("refusal" in compiled) {
      skipped.push({ check: "security", where, reason: "the template cannot be parsed" });
      continue;
    }
    if (seen.has(copy.pin)) continue;
    seen.add(copy.pin);
    const earlier = new Set(findings.map(identify));
    for (const [rule, { range, others, ...details }] of observe(compiled.value, variables)) {
      const finding = findingOf(rule, {
        where,
        ...details,
        place: placeOf(copy, range),
        ...(others && { others: others.map((each) => placeOf(copy, each)) }),
      });
      // What was not seen of one copy says nothing of another.
      if (rule === searchIncomplete || !earlier.has(identify(finding))) findings.push(finding);
    }
  }
  return { findings, skipped };
}

/** Equal for a finding that two copies share. */
export const identify = ({ rule, severity, key }: Finding): string => `${rule} ${severity} ${key}`;

export function leavesSandbox({ check, rule }: Finding): boolean {
  return check === "security" && SECURITY_RULES.some((each) => each.id === rule && each.leavesSandbox);
}

type Found = readonly [(typeof SECURITY_RULES)[number], Observation];

export function observe(template: ChatTemplate, variables: JsonObject, budget = SEARCH_BUDGET): Found[] {
  const runner = new Runner(template, variables, budget);
  const witnesses = findWitnesses(runner);
  const account = accountOf(runner);
  const audited = {
    runner,
    account,
    isCutShort: runner.exhausted,
    seeds: witnesses.seeds,
    folded: runner.flow.printing.printed.map(({ passage }) => passage),
    printed: printedWritings(runner),
    triggers: triggersOf(runner, account, witnesses),
  };
  const all = SECURITY_RULES.flatMap((rule) => rule.find(audited).map((each): Found => [rule, each]));
  // What leaves the sandbox comes first, since other engines are kept from the template by it.
  const urgency = ([rule, { severity = rule.severity }]: Found): number =>
    Number(rule.leavesSandbox === true) + Number(severity === "high");
  const kept = all.toSorted((a, b) => urgency(b) - urgency(a)).slice(0, MOST_FINDINGS);
  const overflow = incomplete("findings", "high", `there are more than ${MOST_FINDINGS} findings`);
  return [
    ...kept.toSorted(([, a], [, b]) => a.range.start - b.range.start),
    ...(all.length > kept.length ? [[searchIncomplete, overflow] as const] : []),
  ];
}
