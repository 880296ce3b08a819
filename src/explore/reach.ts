// The goal of getting to code that no conversation has run, by changing roles, keys and variables.
import type { Edit, Lead, Move } from "./lead.ts";
import { valueAt } from "../conversation/paths.ts";
import type { Range } from "../jinja/syntax/ast.ts";
import { contains } from "./decisions.ts";
import type { Run, Runner } from "./runner.ts";
import { search, stateOf, type State } from "./search.ts";
import { shapeLeads } from "./shape-leads.ts";
import { leadsOf } from "./leads.ts";

export interface Destination {
  /** It is a `raise_exception`, which may also wait for a text or a length. */
  readonly isRefusal?: boolean;
  /** The code that decides whether it is reached. */
  guards(): readonly Range[];
  isReachedBy(run: Run): boolean;
  /** Absent if any change will do. */
  allows?(edit: Edit): boolean;
}

const MOST_AT_ONCE = 100;
const TRIES_FOR_EACH = { code: 24, refusal: 200 };
const DEEPEST = 3;

/** Calls `arrive` with the first conversation that gets to each of the destinations. */
export function reach<Each extends Destination>(
  runner: Runner,
  starts: readonly Run[],
  destinations: readonly Each[],
  arrive: (state: State, reached: Each[]) => void,
): void {
  const left = new Set(destinations);
  const tried = new Set<string>();
  /** A value where there was none may have to be changed again. One such value is enough. */
  const supplying = new Set<Lead>();
  let allowance = destinations.reduce((sum, { isRefusal }) => sum + TRIES_FOR_EACH[isRefusal ? "refusal" : "code"], 0);
  let taken = 0;
  const isOver = (): boolean => left.size === 0 || allowance <= 0;
  const isAllowed = ({ edit }: Move): boolean => !edit || [...left].some((each) => each.allows?.(edit) ?? true);
  search(runner, starts.map(stateOf), {
    *leadsFrom({ run, steps }) {
      if (isOver()) return;
      const guards = [...new Set([...left].slice(0, MOST_AT_ONCE).flatMap((each) => each.guards()))];
      const leads = shapeLeads(runner, run).filter(({ node }) => guards.some((guard) => contains(guard, node)));
      // The innermost guard that was evaluated is the one that stood in the way.
      for (const lead of leads.toSorted((a, b) => b.node.start - a.node.start)) {
        const key = `${lead.node.start} ${lead.node.end} ${steps.length > 0}`;
        if (isOver() || tried.has(key)) continue;
        tried.add(key);
        taken = runner.taken.size;
        yield { ...lead, moves: () => [...lead.moves()].filter(isAllowed).slice(0, 4) };
      }
      const raises = [...left].flatMap((each) => (each.isRefusal ? each.guards() : []));
      for (const decision of steps.length === 0 ? [...run.sightings.keys()].toReversed() : []) {
        if (!isOver() && !decision.routine && raises.some((guard) => contains(guard, decision.node)))
          yield* leadsOf(decision, run, runner.flow);
      }
    },
    judge(from, step, run) {
      allowance--;
      const reached = [...left].filter((each) => (each.isRefusal ?? "value" in run.result) && each.isReachedBy(run));
      if (reached.length > 0) arrive({ run, steps: [...from.steps, step] }, reached);
      for (const each of reached) left.delete(each);
      const { edit } = step.move;
      const supplied = edit && !supplying.has(step.lead) && valueAt(from.run.trial.request, edit.path) === undefined;
      if (supplied && "value" in run.result) supplying.add(step.lead);
      const isNew = runner.taken.size > taken || supplied === true;
      taken = runner.taken.size;
      return { keep: "value" in run.result && isNew && from.steps.length < DEEPEST, done: isOver() };
    },
  });
}
