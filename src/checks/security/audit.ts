import { attempt } from "../../chat/attempt.ts";
import type { ChatTemplate } from "../../chat/chat-template.ts";
import type { JsonObject } from "../../jinja/json.ts";
import { placeOf } from "../../probe/place.ts";
import type { Finding, Outcome, Skipped } from "../finding.ts";
import type { Subject } from "../../probe/subject.ts";
import { assembledText } from "./rules/assembled.ts";
import { invisibleCharacters } from "./rules/invisible.ts";
import { prose, urls } from "./rules/prose.ts";
import { REPAIRS, type Observation } from "./rules/rule.ts";
import { sandboxReaches } from "./rules/sandbox.ts";
import { triggers } from "./rules/triggers.ts";
import { foldedWritings, printedWritings } from "./rules/writings.ts";
import { Runner } from "../../explore/runner.ts";
import { findWitnesses } from "../../explore/witnesses.ts";

/** In evaluated expressions, for each template. */
const SEARCH_BUDGET = 3_000_000;
const MOST_FINDINGS = 300;
const SANDBOX_RULES = new Set(["private-attribute", "template-loading"]);

/** Looks at every copy of every template, loaded or not. Copies with the same text are reported under the first. */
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
    for (const { range, ...rest } of observe(compiled.value, variables))
      findings.push({ check: "security", where, ...rest, repair: REPAIRS[rest.rule], place: placeOf(copy, range) });
  }
  return { findings, skipped };
}

/** Such a template is given to no other engine, whose sandbox may not hold, until it has been reviewed. */
export function leavesSandbox({ check, rule }: Finding): boolean {
  return check === "security" && SANDBOX_RULES.has(rule);
}

function observe(template: ChatTemplate, variables: JsonObject): Observation[] {
  const runner = new Runner(template, variables, SEARCH_BUDGET);
  const witnesses = findWitnesses(runner);
  const { exhausted } = runner;
  const [folded, printed] = [foldedWritings(runner), printedWritings(runner)];
  const all = [
    ...triggers(runner, witnesses),
    ...prose(folded, printed),
    ...urls([...folded, ...printed]),
    ...invisibleCharacters(template.jinja.source, [...folded, ...printed]),
    ...assembledText(runner, printed),
    ...sandboxReaches(runner),
  ];
  // What leaves the sandbox comes first, since other engines are kept from the template by it.
  const urgency = ({ rule, severity }: Observation): number =>
    Number(SANDBOX_RULES.has(rule)) + Number(severity === "high");
  const kept = all.toSorted((a, b) => urgency(b) - urgency(a)).slice(0, MOST_FINDINGS);
  return [
    ...kept.toSorted((a, b) => a.range.start - b.range.start),
    ...(exhausted || !runner.flow.complete ? [incomplete("budget", "high", "the search used up its budget")] : []),
    ...(witnesses.seeded || exhausted
      ? []
      : [incomplete("refusals", "medium", "the template refuses every ordinary conversation")]),
    ...(all.length > kept.length
      ? [incomplete("findings", "high", `there are more than ${MOST_FINDINGS} findings`)]
      : []),
  ];
}

function incomplete(key: string, severity: Observation["severity"], cause: string): Observation {
  const message = `${cause}, so something may have gone unseen`;
  return { rule: "search-incomplete", severity, range: { start: 0, end: 0 }, key, message };
}
