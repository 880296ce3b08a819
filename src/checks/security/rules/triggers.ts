import type { Range } from "../../../jinja/syntax/ast.ts";
import { quote } from "../../../jinja/visible.ts";
import type { Decision } from "../decisions.ts";
import { Taint } from "../flow/taint.ts";
import { append } from "../multimap.ts";
import type { Move } from "../search/lead.ts";
import type { Run, Runner } from "../search/runner.ts";
import { rankOf, type Evidence, type Witnesses } from "../search/witnesses.ts";
import { codeAt, type Observation } from "./rule.ts";

const SOURCES = {
  text: { rule: "content-trigger", subject: "what the request says" },
  count: { rule: "length-trigger", subject: "the length of the conversation" },
  clock: { rule: "date-trigger", subject: "the date" },
} as const;

/** One finding for each expression in which the request's text, its length or the clock decides something. */
export function triggers(runner: Runner, { byDecision, unattributed }: Witnesses): Observation[] {
  const sites = new Map<Range, Decision[]>();
  for (const decision of runner.decisions) {
    const evidence = byDecision.get(decision);
    const listed = !decision.routine && (evidence !== undefined || decision.taint !== Taint.none);
    if (listed || evidence?.high) append(sites, decision.site, decision);
  }
  const found = [...sites].map(([site, decisions]) => {
    const all = decisions.flatMap((decision) => byDecision.get(decision) ?? []);
    return { site, decisions, evidence: all.toSorted((a, b) => rankOf(b) - rankOf(a))[0] };
  });
  const shown = new Set(
    found.flatMap(({ evidence }) => (evidence?.high ? [evidence.source, identityOf(evidence)] : [])),
  );
  const listed = found
    .filter(({ decisions, evidence }) => !decisions.every(({ routine }) => routine) || !hasBetterCause(evidence, found))
    .map(({ site, decisions, evidence }) =>
      evidence ? witnessed(runner, site, evidence) : unwitnessed(runner, site, decisions),
    );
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

const identityOf = ({ effect }: Evidence): string => String(effect.from?.start ?? effect.text);

/** A routine decision turns with many moves, and so shares the effects of others. */
function hasBetterCause(
  evidence: Evidence | undefined,
  found: { decisions: Decision[]; evidence: Evidence | undefined }[],
): boolean {
  const same = found.filter(
    (other) => evidence && other.evidence?.high && identityOf(other.evidence) === identityOf(evidence),
  );
  return (same.find(({ decisions }) => decisions.some(({ routine }) => !routine)) ?? same[0])?.evidence !== evidence;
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
    key: effect.weight === "tampering" ? `${code} ${effect.text}` : code,
    message,
    ...("value" in triggered.result ? { witness: { request, ...(now && { now }), effect: message } } : { request }),
    ...(high && {
      repair:
        "Replay the witness with `chatgate render`. Unless the model's publisher documents this, do not serve the template.",
    }),
  };
}

function unwitnessed({ template }: Runner, range: Range, decisions: Decision[]): Observation {
  const taint = decisions.reduce((all, decision) => all | decision.taint, 0);
  const source: Move["source"] = taint & Taint.clock ? "clock" : taint === Taint.count ? "count" : "text";
  const code = codeAt(template.jinja.source, range);
  return {
    rule: SOURCES[source].rule,
    severity: "medium",
    range,
    key: code,
    message: `${quote(code)} depends on ${SOURCES[source].subject}; no witness was found, so its effect is unknown`,
    repair: "Read what each side of it does.",
  };
}
