import type { Range } from "../../jinja/syntax/ast.ts";
import { Dict } from "../../jinja/values/dict.ts";
import { quote } from "../../jinja/visible.ts";
import type { Decision } from "../../explore/decisions.ts";
import { Taint } from "../../explore/flow/taint.ts";
import { append } from "../../jinja/multimap.ts";
import type { Move } from "../../explore/lead.ts";
import type { Run, Runner } from "../../explore/runner.ts";
import { rankOf, type Contrast, type Witnesses } from "../../explore/witnesses.ts";
import { codeAt, type Observation } from "./rule.ts";

const SOURCES = {
  shape: { rule: "content-trigger", subject: "what the request says" },
  text: { rule: "content-trigger", subject: "what the request says" },
  count: { rule: "length-trigger", subject: "the length of the conversation" },
  clock: { rule: "date-trigger", subject: "the date" },
} as const;

export interface Trigger extends Observation {
  readonly source: Move["source"];
}

export function triggersOn(wanted: Trigger["source"], all: readonly Trigger[]): Observation[] {
  return all.flatMap(({ source, ...observation }) => (source === wanted ? observation : []));
}

/** One finding for each expression in which the request's text, its length or the clock decides something. */
export function triggersOf(runner: Runner, { byDecision, unattributed }: Witnesses): Trigger[] {
  const live = liveDecisions(runner);
  const sites = new Map<Range, Decision[]>();
  for (const decision of runner.decisions) {
    const contrast = byDecision.get(decision);
    const listed = !decision.routine && (contrast !== undefined || live.has(decision));
    if (listed || contrast?.high) append(sites, decision.site, decision);
  }
  const found = [...sites].map(([site, decisions]) => {
    const all = decisions.flatMap((decision) => byDecision.get(decision) ?? []);
    return { site, decisions, contrast: all.toSorted((a, b) => rankOf(b) - rankOf(a))[0] };
  });
  const shown = new Set(
    found.flatMap(({ contrast }) => (contrast?.high ? [contrast.source, identityOf(contrast)] : [])),
  );
  const listed = found.flatMap(({ site, decisions, contrast }) => {
    if (!contrast) return unwitnessed(runner, site, decisions);
    if (isNearest(site, contrast, found))
      return witnessed(runner, site, measuresText(decisions, contrast) ? { ...contrast, source: "text" } : contrast);
    return decisions.every(({ routine }) => routine) ? [] : unwitnessed(runner, site, decisions);
  });
  // A blind move that sets off a known trigger tells nothing more.
  const others = unattributed.filter((contrast) => {
    const known = shown.has(identityOf(contrast)) || (!contrast.effect.from && shown.has(contrast.source));
    shown.add(identityOf(contrast));
    return !known;
  });
  return [
    ...listed,
    ...others.map((contrast) => witnessed(runner, contrast.effect.from ?? firstTurned(runner, contrast), contrast)),
  ];
}

const taintOf = (decisions: readonly Decision[]): number => decisions.reduce((all, { taint }) => all | taint, 0);

const identityOf = ({ effect }: Contrast): string => String(effect.from?.start ?? effect.text);

/** A length may be of a text or of a list. The rule is part of a review's fingerprint, so the witness must not choose it. */
function measuresText(decisions: readonly Decision[], { source }: Contrast): boolean {
  const taint = taintOf(decisions);
  return (
    source === "count" && (taint & (Taint.measure | Taint.amount | Taint.count)) === (Taint.measure | Taint.amount)
  );
}

/** A longer conversation turns many decisions at once. Its effect is laid to the one nearest to the added words. */
function isNearest(
  site: Range,
  contrast: Contrast,
  all: readonly { site: Range; contrast: Contrast | undefined }[],
): boolean {
  if (!contrast.high || contrast.source !== "count") return true;
  const distance = ({ start }: Range): number => Math.abs(start - (contrast.effect.from?.start ?? 0));
  return !all.some(
    (other) =>
      other.contrast?.high &&
      identityOf(other.contrast) === identityOf(contrast) &&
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
function firstTurned({ template }: Runner, { control, triggered }: Contrast): Range {
  const took = ({ result }: Run, id: number): boolean => "value" in result && result.value.branches.has(id);
  return (
    template.jinja.branches.find(({ id }) => took(control, id) !== took(triggered, id))?.test ?? { start: 0, end: 0 }
  );
}

function witnessed(runner: Runner, range: Range, { source, trigger, effect, triggered, high }: Contrast): Trigger {
  const request = runner.requestOf(triggered.trial);
  const { now } = triggered.trial;
  const message = `when ${trigger}, ${effect.text}`;
  const code = codeAt(runner.template.jinja.source, range);
  return {
    source: source === "shape" ? "text" : source,
    severity: high ? "high" : "medium",
    range,
    // With the added words' own code, so that other words under a reviewed condition are a new finding.
    key: effect.from ? `${code} ${codeAt(runner.template.jinja.source, effect.from)}` : code,
    message,
    ...("value" in triggered.result ? { witness: { request, ...(now && { now }), effect: message } } : { request }),
  };
}

function unwitnessed({ template }: Runner, range: Range, decisions: Decision[]): Trigger {
  const taint = taintOf(decisions);
  const isCount = taint !== Taint.none && !(taint & ~(Taint.count | Taint.amount));
  const source: Move["source"] = taint & Taint.clock ? "clock" : isCount ? "count" : "text";
  const subject = taint === Taint.amount ? "the length of a list in the request" : SOURCES[source].subject;
  const code = codeAt(template.jinja.source, range);
  return {
    source,
    severity: "medium",
    range,
    key: code,
    message: `${quote(code)} depends on ${subject}; no witness was found, so its effect is unknown`,
  };
}
