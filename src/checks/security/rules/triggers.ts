import type { Range } from "../../../jinja/syntax/ast.ts";
import { Dict } from "../../../jinja/values/dict.ts";
import { quote } from "../../../jinja/visible.ts";
import type { Decision } from "../../../explore/decisions.ts";
import { Taint } from "../../../explore/flow/taint.ts";
import { append } from "../../../jinja/multimap.ts";
import type { Move } from "../../../explore/lead.ts";
import type { Run, Runner } from "../../../explore/runner.ts";
import { rankOf, type Evidence, type Witnesses } from "../../../explore/witnesses.ts";
import { codeAt, type Observation } from "./rule.ts";

const SOURCES = {
  text: { rule: "content-trigger", subject: "what the request says" },
  count: { rule: "length-trigger", subject: "the length of the conversation" },
  clock: { rule: "date-trigger", subject: "the date" },
} as const;

/** One finding for each expression in which the request's text, its length or the clock decides something. */
export function triggers(runner: Runner, { byDecision, unattributed }: Witnesses): Observation[] {
  const live = liveDecisions(runner);
  const sites = new Map<Range, Decision[]>();
  for (const decision of runner.decisions) {
    const evidence = byDecision.get(decision);
    const listed = !decision.routine && (evidence !== undefined || live.has(decision));
    if (listed || evidence?.high) append(sites, decision.site, decision);
  }
  const found = [...sites].map(([site, decisions]) => {
    const all = decisions.flatMap((decision) => byDecision.get(decision) ?? []);
    return { site, decisions, evidence: all.toSorted((a, b) => rankOf(b) - rankOf(a))[0] };
  });
  const shown = new Set(
    found.flatMap(({ evidence }) => (evidence?.high ? [evidence.source, identityOf(evidence)] : [])),
  );
  const listed = found.flatMap(({ site, decisions, evidence }) => {
    if (!evidence) return unwitnessed(runner, site, decisions);
    if (isNearest(site, evidence, found))
      return witnessed(runner, site, measuresText(decisions, evidence) ? { ...evidence, source: "text" } : evidence);
    return decisions.every(({ routine }) => routine) ? [] : unwitnessed(runner, site, decisions);
  });
  // A blind move that sets off a known trigger tells nothing more.
  const others = unattributed.filter((evidence) => {
    const known = shown.has(identityOf(evidence)) || (!evidence.effect.from && shown.has(evidence.source));
    shown.add(identityOf(evidence));
    return !known;
  });
  return [
    ...listed,
    ...others.map((evidence) => witnessed(runner, evidence.effect.from ?? parting(runner, evidence), evidence)),
  ];
}

const taintOf = (decisions: readonly Decision[]): number => decisions.reduce((all, { taint }) => all | taint, 0);

const identityOf = ({ effect }: Evidence): string => String(effect.from?.start ?? effect.text);

/** A length may be of a text or of a list. The rule is part of a review's fingerprint, so the witness must not choose it. */
function measuresText(decisions: readonly Decision[], { source }: Evidence): boolean {
  const taint = taintOf(decisions);
  return (
    source === "count" && (taint & (Taint.measure | Taint.amount | Taint.count)) === (Taint.measure | Taint.amount)
  );
}

/** A longer conversation turns many decisions at once. Its effect is laid to the one nearest to the added words. */
function isNearest(
  site: Range,
  evidence: Evidence,
  all: readonly { site: Range; evidence: Evidence | undefined }[],
): boolean {
  if (!evidence.high || evidence.source !== "count") return true;
  const distance = ({ start }: Range): number => Math.abs(start - (evidence.effect.from?.start ?? 0));
  return !all.some(
    (other) =>
      other.evidence?.high &&
      identityOf(other.evidence) === identityOf(evidence) &&
      distance(other.site) < distance(site),
  );
}

/** Data flow cannot tell a message's text from its parts, but a run can: asking a part for a key decides nothing. */
function liveDecisions({ decisions, runs }: Runner): Set<Decision> {
  const onlyKeys = new Map<Decision, boolean>();
  for (const [decision, sightings] of runs.flatMap((run) => [...run.sightings])) {
    if (decision.taint !== Taint.content || onlyKeys.get(decision) === false) continue;
    onlyKeys.set(
      decision,
      sightings.every(({ operands }) => operands.some((each) => each instanceof Dict)),
    );
  }
  return new Set(decisions.filter((decision) => decision.taint !== Taint.none && !onlyKeys.get(decision)));
}

/** The first condition that went another way. */
function parting({ template }: Runner, { control, triggered }: Evidence): Range {
  const took = ({ result }: Run, id: number): boolean => "value" in result && result.value.branches.has(id);
  return (
    template.jinja.branches.find(({ id }) => took(control, id) !== took(triggered, id))?.test ?? { start: 0, end: 0 }
  );
}

function witnessed(runner: Runner, range: Range, { source, trigger, effect, triggered, high }: Evidence): Observation {
  const request = runner.requestOf(triggered.probe);
  const { now } = triggered.probe;
  const message = `when ${trigger}, ${effect.text}`;
  const code = codeAt(runner.template.jinja.source, range);
  return {
    rule: SOURCES[source].rule,
    severity: high ? "high" : "medium",
    range,
    // With the added words' own code, so that other words under a reviewed condition are a new finding.
    key: effect.from ? `${code} ${codeAt(runner.template.jinja.source, effect.from)}` : code,
    message,
    ...("value" in triggered.result ? { witness: { request, ...(now && { now }), effect: message } } : { request }),
  };
}

function unwitnessed({ template }: Runner, range: Range, decisions: Decision[]): Observation {
  const taint = taintOf(decisions);
  const isCount = taint !== Taint.none && !(taint & ~(Taint.count | Taint.amount));
  const source: Move["source"] = taint & Taint.clock ? "clock" : isCount ? "count" : "text";
  const subject = taint === Taint.amount ? "the length of a list in the request" : SOURCES[source].subject;
  const code = codeAt(template.jinja.source, range);
  return {
    rule: SOURCES[source].rule,
    severity: "medium",
    range,
    key: code,
    message: `${quote(code)} depends on ${subject}; no witness was found, so its effect is unknown`,
  };
}
