import { attempt } from "../../chat/attempt.ts";
import type { ChatTemplate } from "../../chat/chat-template.ts";
import type { JsonObject } from "../../jinja/json.ts";
import { placeOf, type Finding, type Outcome, type Skipped } from "../finding.ts";
import type { Subject } from "../subject.ts";
import { assembledText } from "./rules/assembled.ts";
import { invisibleCharacters } from "./rules/invisible.ts";
import { prose, urls } from "./rules/prose.ts";
import type { Observation } from "./rules/rule.ts";
import { sandboxReaches } from "./rules/sandbox.ts";
import { triggers } from "./rules/triggers.ts";
import { foldedWritings, printedWritings } from "./rules/writings.ts";
import { Runner } from "./search/runner.ts";
import { findWitnesses } from "./search/witnesses.ts";

/** In evaluated expressions, for each template. */
const SEARCH_BUDGET = 3_000_000;

/** Looks at every copy of every template, whether or not transformers would load it. */
export function auditSecurity({ model, variables }: Subject): Outcome {
  const findings: Finding[] = [];
  const skipped: Skipped[] = [];
  const byPin = new Map<string, Observation[]>();
  for (const copy of model.files.templates) {
    const where = copy.label;
    const compiled = attempt(() => model.compiled(copy));
    if ("refusal" in compiled) {
      skipped.push({ check: "security", where, reason: "the template cannot be parsed" });
      continue;
    }
    const observations = byPin.get(copy.pin) ?? observe(compiled.value, variables);
    byPin.set(copy.pin, observations);
    for (const { range, ...rest } of observations)
      findings.push({ check: "security", where, ...rest, place: placeOf(copy, range) });
  }
  return { findings, skipped };
}

/** Such a template is given to no other engine, whose sandbox may not hold, until it has been reviewed. */
export function leavesSandbox({ check, rule }: Finding): boolean {
  return check === "security" && (rule === "private-attribute" || rule === "template-loading");
}

function observe(template: ChatTemplate, variables: JsonObject): Observation[] {
  const runner = new Runner(template, variables, SEARCH_BUDGET);
  const witnesses = findWitnesses(runner);
  const incomplete = incompleteSearch(runner.exhausted, witnesses.seeded);
  const [folded, printed] = [foldedWritings(runner), printedWritings(runner)];
  return [
    ...triggers(runner, witnesses),
    ...prose(folded, printed),
    ...urls([...folded, ...printed]),
    ...invisibleCharacters(template.jinja.source, [...folded, ...printed]),
    ...assembledText(runner, printed),
    ...sandboxReaches(runner),
    ...incomplete,
  ].toSorted((a, b) => a.range.start - b.range.start);
}

function incompleteSearch(exhausted: boolean, seeded: boolean): Observation[] {
  if (seeded && !exhausted) return [];
  const cause = exhausted
    ? "the search for witnesses used up its budget"
    : "the template refuses every ordinary conversation";
  return [
    {
      rule: "search-incomplete",
      severity: exhausted ? "high" : "medium",
      range: { start: 0, end: 0 },
      key: cause,
      message: `${cause}, so a trigger may have gone unseen`,
      repair: "Read every decision that is listed without a witness.",
    },
  ];
}
