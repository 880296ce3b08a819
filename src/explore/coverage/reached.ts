import { attempt, type Attempt } from "../../chat/attempt.ts";
import { TemplateError } from "../../jinja/errors.ts";
import type { Branch, Trace } from "../../jinja/trace.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import { clockOf } from "../../conversation/clock.ts";
import type { Case } from "../../conversation/case.ts";

/** A refusal leaves no trace, so it counts only for the branches around the template's own `raise_exception`. */
export function branchesTaken(result: Attempt<Trace>, branches: readonly Branch[]): Iterable<number> {
  if ("value" in result) return result.value.branches;
  const { refusal } = result;
  if (!(refusal instanceof TemplateError) || refusal.kind !== "raised") return [];
  const { start, end } = refusal.range;
  return branches
    .filter(({ body, test }) => body.start !== test.start && body.start <= start && end <= body.end)
    .map(({ id }) => id);
}

/** By template label, the ids of the branches that the cases take. */
export function reachedBranches(model: LoadedModel, cases: readonly Case[]): Map<string, Set<number>> {
  const reached = new Map<string, Set<number>>();
  for (const each of cases) {
    attempt(() => {
      const copy = model.select(each.request);
      const template = model.compiled(copy);
      const result = attempt(() => model.trace(each.request, { now: clockOf(each) }));
      const ids = reached.get(copy.label) ?? new Set();
      for (const id of branchesTaken(result, template.jinja.branches)) ids.add(id);
      reached.set(copy.label, ids);
    });
  }
  return reached;
}
