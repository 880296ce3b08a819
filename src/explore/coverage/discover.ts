// The goal of taking every branch, and each side of every decision.
import { isTruthy } from "../../jinja/inspect.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import { contains } from "../decisions.ts";
import { turned } from "../lead.ts";
import { leadsOf } from "../leads.ts";
import type { Run, Runner, Trial } from "../runner.ts";
import { seedRuns } from "../seeds.ts";
import { shapeLeads } from "../shape-leads.ts";
import { findWitnesses } from "../witnesses.ts";
import { branchesTaken } from "./reached.ts";
import { search, stateOf } from "../search.ts";

export interface Discovery {
  readonly trial: Trial;
  /** The branches that it takes, and the sides of decisions that have no branch of their own. */
  readonly goals: readonly string[];
}

/** How often a lead is followed from one conversation after another while its condition has a side left to reach. */
const MOST_RETRIES = 6;

export function discover(
  runner: Runner,
  cases: readonly Trial[],
  selects: (trial: Trial) => boolean,
): { known: Set<string>; discoveries: Discovery[] } {
  const { branches } = runner.template.jinja;
  const goalsOf = ({ result, sightings }: Run): string[] => {
    const taken = [...branchesTaken(result, branches)].map(String);
    if ("refusal" in result) return taken;
    const sides = [...sightings]
      .filter(([{ routine }]) => !routine)
      .flatMap(([{ node }, all]) => all.map(({ result: value }) => `${node.start} ${node.end} ${isTruthy(value)}`));
    return [...taken, ...new Set(sides)];
  };
  const given = cases
    .filter(selects)
    .flatMap(({ request, now }) => (runner.exhausted ? [] : runner.run({ request, now })));
  const known = new Set(given.flatMap(goalsOf));
  const seen = new Set(known);

  const discoveries: Discovery[] = [];
  const starts = [...given, ...seedRuns(runner)];
  const stepped = new Set<number | string>(starts.flatMap(({ junctions }) => [...junctions]));
  /** Whether it is worth going on from. */
  const consider = (run: Run, extra: readonly string[] = []): boolean => {
    const goals = [...goalsOf(run), ...extra];
    if (!selects(run.trial)) return false;
    // A change may need a second one before the template can render it, as a schema's type needs its items.
    const failure = "refusal" in run.result && "range" in run.result.refusal ? run.result.refusal.range.end : undefined;
    // A value that breaks a condition must not use up the turn of one that gets through it.
    const steps =
      failure === undefined || goals.length > 0
        ? [...run.junctions]
        : [...run.junctions, "at"].map((step) => `failure ${step} ${failure}`);
    const isNew = goals.some((goal) => !seen.has(goal));
    const leadsOn = steps.some((step) => !stepped.has(step));
    for (const step of steps) stepped.add(step);
    if (!isNew) return leadsOn;
    for (const goal of goals) seen.add(goal);
    discoveries.push({ trial: run.trial, goals });
    return true;
  };

  const attempts = new Map<string, number>();
  const decided = new Map<Range, string[]>();
  const isOpen = (node: Range): boolean => {
    const ids = decided.get(node) ?? branches.filter(({ test }) => contains(test, node)).map(({ id }) => String(id));
    decided.set(node, ids);
    return ids.some((id) => !seen.has(id));
  };
  const isDue = (key: string, node: Range): boolean => {
    const count = attempts.get(key) ?? 0;
    if (count >= MOST_RETRIES || (count > 0 && !isOpen(node))) return false;
    attempts.set(key, count + 1);
    return true;
  };

  // Each side of a witness, since a decision may steer text with no branch at all.
  for (const [{ node, routine }, { triggered, control, effect }] of findWitnesses(runner).byDecision) {
    if (routine && effect.weight !== "tampering") continue;
    for (const run of [triggered, control])
      if (consider(run, effect.weight === "tampering" && run === triggered ? [`effect ${node.start}`] : []))
        starts.push(run);
  }
  search(runner, starts.map(stateOf), {
    *leadsFrom({ run }) {
      for (const lead of shapeLeads(runner, run)) if (isDue(lead.key, lead.node)) yield lead;
      for (const decision of run.sightings.keys()) {
        const { node } = decision;
        for (const lead of leadsOf(decision, run, runner.flow))
          if (isDue(`${node.start} ${node.end} ${lead.key}`, node)) yield lead;
      }
    },
    judge: (from, { lead: { decision } }, run) => ({
      keep: consider(run),
      done: decision !== undefined && turned(decision, from.run, run),
    }),
  });
  return { known, discoveries };
}
