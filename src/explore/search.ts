// The one search over conversations: change a value, render, and keep what is new. A goal says what is new.
import type { Lead, Move } from "./lead.ts";
import type { Run, Runner } from "./runner.ts";

export interface Step {
  readonly lead: Lead;
  readonly move: Move;
}

/** A conversation, and the steps that made it from one that the search started with. */
export interface State {
  readonly run: Run;
  readonly steps: readonly Step[];
}

export interface Goal {
  /** The leads that are worth following from here. Each is asked for when the last has been followed. */
  leadsFrom(state: State): Iterable<Lead>;
  /** Looks at what a step did: whether to go on from its result, and whether its lead needs no other move. */
  judge(from: State, step: Step, run: Run): { readonly keep: boolean; readonly done: boolean };
}

export const stateOf = (run: Run): State => ({ run, steps: [] });

/** Breadth first, until nothing is left to go on from or the runner's budget is spent. Gives all that it kept. */
export function search(runner: Runner, starts: readonly State[], goal: Goal): State[] {
  const states = [...starts];
  for (const state of states) {
    for (const lead of runner.exhausted ? [] : goal.leadsFrom(state)) {
      for (const move of lead.moves()) {
        if (runner.exhausted) return states;
        const run = runner.run(move.trial);
        const { keep, done } = goal.judge(state, { lead, move }, run);
        if (keep) states.push({ run, steps: [...state.steps, { lead, move }] });
        if (done) break;
      }
    }
  }
  return states;
}
