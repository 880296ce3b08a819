import { unlessRefused } from "../../chat/attempt.ts";
import { stringifyJson } from "../../chat/json.ts";
import type { TemplateCopy } from "../../model/model.ts";
import { Runner, type Trial } from "../runner.ts";
import type { Case } from "../../conversation/case.ts";
import type { Subject } from "../../probe/subject.ts";
import { discover, type Discovery } from "./discover.ts";

/** In evaluated expressions, for each template. */
const BUDGET = 4_000_000;

/** A small set of conversations that take the branches, and the sides of decisions, that the subject's cases miss. */
export function coveringCases({ model, cases, variables }: Subject): Case[] {
  const selected = ({ request }: Trial): TemplateCopy | undefined => unlessRefused(() => model.select(request));
  const trials = [...new Set(cases.map(selected))].flatMap((copy) => {
    const compiled = copy && unlessRefused(() => model.compiled(copy));
    if (!compiled) return [];
    const runner = new Runner(compiled, variables, BUDGET);
    const { known, discoveries } = discover(runner, cases, (trial) => selected(trial) === copy);
    return fewest(discoveries, known).map((trial) => ({ request: runner.requestOf(trial), now: trial.now }));
  });
  return trials.map(({ request, now }, index) => ({
    name: `cover_${index + 1}`,
    kind: "generated",
    request,
    ...(now && { now }),
  }));
}

/** Greedy set cover: the conversation that adds most, and of equals the shortest. */
function fewest(discoveries: readonly Discovery[], known: ReadonlySet<string>): Trial[] {
  let left = discoveries
    .map(({ trial, goals }) => ({
      trial,
      size: stringifyJson(trial.request).length,
      goals: goals.filter((goal) => !known.has(goal)),
    }))
    .filter(({ goals }) => goals.length > 0);
  const chosen: Trial[] = [];
  for (;;) {
    const [best] = left.toSorted((a, b) => b.goals.length - a.goals.length || a.size - b.size);
    if (!best) return chosen;
    chosen.push(best.trial);
    const met = new Set(best.goals);
    left = left
      .map((each) => ({ ...each, goals: each.goals.filter((goal) => !met.has(goal)) }))
      .filter(({ goals }) => goals.length > 0);
  }
}
