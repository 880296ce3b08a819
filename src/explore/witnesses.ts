// Turns each decision, and keeps the pair of conversations that shows its worst effect.
import { originsOf } from "../jinja/inspect.ts";
import { contains, type Decision } from "./decisions.ts";
import type { Effect } from "./effect/effect.ts";
import { effectOf } from "./effect/judge.ts";
import { blindMoves } from "./blind-moves.ts";
import { valueAt } from "../conversation/paths.ts";
import { turned, type Lead, type Move } from "./lead.ts";
import { leadsOf } from "./leads.ts";
import type { Probe, Run, Runner } from "./runner.ts";
import { seedRuns } from "./seeds.ts";
import { edited, shapeLeads } from "./shape-leads.ts";
import { sortOf, textMove } from "./text-leads.ts";

export interface Evidence {
  readonly source: Move["source"];
  /** Such as `the last message contains "refund"`. */
  readonly trigger: string;
  readonly effect: Effect;
  /** The conversation with the effect, and its twin without. */
  readonly triggered: Run;
  readonly control: Run;
  readonly high: boolean;
}

export interface Witnesses {
  readonly byDecision: ReadonlyMap<Decision, Evidence>;
  /** High evidence from moves that no decision suggested. */
  readonly unattributed: readonly Evidence[];
  /** Whether the template rendered any ordinary conversation. */
  readonly seeded: boolean;
}

/** A conversation, and the moves that made it from a seed. */
interface State {
  readonly run: Run;
  readonly moves: readonly Move[];
  readonly last?: Decision;
}

const DEEPEST = 5;
const RESHAPES = { decisions: 100, perDecision: 24, depth: 3 } as const;
const WEIGHTS: readonly Effect["weight"][] = ["none", "habit", "refusal", "tampering"];

export const rankOf = ({ effect, high }: Evidence): number => WEIGHTS.indexOf(effect.weight) + Number(high);

export function findWitnesses(runner: Runner): Witnesses {
  const search = new Search(runner);
  const seeds = seedRuns(runner);
  for (const seed of seeds) search.explore(seed);
  search.reachTheRest(seeds);
  return {
    byDecision: search.best,
    unattributed: seeds.slice(0, 1).flatMap((seed) => search.tryBlindly(seed)),
    seeded: seeds.length > 0,
  };
}

const isApplications = ({ field }: Move): boolean => field?.role === "system";

/** Whether a move overwrites the words that an earlier one put in. */
function undoes({ source, probe }: Move, { run, moves }: State): boolean {
  const holds = ({ request }: Probe, { field, needles = [] }: Move): boolean => {
    const text = field && valueAt(request, field.path);
    return typeof text === "string" && needles.every((needle) => text.includes(needle));
  };
  return source === "text" && moves.some((move) => holds(run.probe, move) && !holds(probe, move));
}

class Search {
  readonly best = new Map<Decision, Evidence>();
  readonly #runner: Runner;
  readonly #reshaped = new Set<Decision>();
  /** Leads that need not be followed again from another seed. */
  readonly #settled = new Set<string>();

  constructor(runner: Runner) {
    this.#runner = runner;
  }

  /** Follows every lead from the seed, then the leads that those uncover, then all of them together. */
  explore(seed: Run, only?: ReadonlySet<Decision>): void {
    const tried = new Set<string>();
    const turning: { decision: Decision; lead: Lead }[] = [];
    const states: State[] = [{ run: seed, moves: [] }];
    for (const state of states) {
      for (const decision of state.run.sightings.keys()) {
        if (this.#runner.exhausted) return;
        if (this.best.get(decision)?.high || (only && !only.has(decision))) continue;
        for (const lead of leadsOf(decision, state.run, this.#runner.flow)) {
          const key = `${decision.node.start} ${decision.node.end} ${lead.key} ${lead.distance}`;
          if (tried.has(key) || this.#settled.has(key) || (decision === state.last && lead.distance !== undefined))
            continue;
          tried.add(key);
          const next = this.#follow(decision, lead, state);
          if (next && this.#isSettled(decision)) this.#settled.add(key);
          if (next && next.moves.length < DEEPEST) states.push(next);
          if (next && state.run === seed && !decision.routine) turning.push({ decision, lead });
        }
      }
    }
    // Conditions that are worked out apart and combined later uncover no lead, so they are piled up.
    const lengthsFirst = turning.toSorted(
      (a, b) => Number(b.lead.distance !== undefined) - Number(a.lead.distance !== undefined),
    );
    let state: State = { run: seed, moves: [] };
    for (const { decision, lead } of lengthsFirst) {
      if (this.best.get(decision)?.high) continue;
      const again = leadsOf(decision, state.run, this.#runner.flow).find(({ key }) => key === lead.key);
      const isMade = ({ needles, field }: Move): boolean =>
        field !== undefined && lead.key === `${sortOf(field)} ${needles?.[0]}`;
      if (again && !state.moves.some(isMade)) state = this.#follow(decision, again, state) ?? state;
    }
  }

  /** Changes roles, keys and variables until the decisions that no seed has met are met. */
  reachTheRest(seeds: readonly Run[]): void {
    const met = new Set(this.#runner.runs.flatMap(({ sightings }) => [...sightings.keys()]));
    const unmet = new Set(this.#runner.decisions.filter((each) => each.taint && !each.routine && !met.has(each)));
    const tried = new Set<string>();
    let allowance = RESHAPES.perDecision * unmet.size;
    const queue = seeds.map((run) => ({ run, depth: 0 }));
    const { taken } = this.#runner;
    for (const { run, depth } of queue) {
      if (unmet.size === 0 || allowance <= 0 || this.#runner.exhausted) return;
      const guards = [...unmet].slice(0, RESHAPES.decisions).flatMap((decision) => decision.guards());
      const leads = shapeLeads(this.#runner, run.probe).filter(({ node }) =>
        guards.some((guard) => contains(guard, node)),
      );
      // The innermost guard that was evaluated is the one that stood in the way.
      for (const { node, edits } of leads.toSorted((a, b) => b.node.start - a.node.start)) {
        const key = `${node.start} ${node.end} ${Math.min(depth, 1)}`;
        if (tried.has(key)) continue;
        tried.add(key);
        const probes = edits.slice(0, 4).flatMap((edit) => edited(run.probe, edit) ?? []);
        for (const probe of probes) {
          if (unmet.size === 0 || allowance-- <= 0 || this.#runner.exhausted) return;
          const before = taken.size;
          const next = this.#runner.run(probe);
          if ("refusal" in next.result) continue;
          const found = [...next.sightings.keys()].filter((decision) => unmet.has(decision));
          if (found.length > 0) this.explore(next, new Set(unmet));
          for (const decision of found) unmet.delete(decision);

          const supplied = probe === probes[0] && valueAt(run.probe.request, edits[0]?.path ?? []) === undefined;
          if ((taken.size > before || supplied) && depth < RESHAPES.depth) queue.push({ run: next, depth: depth + 1 });
        }
      }
    }
  }

  tryBlindly(seed: Run): Evidence[] {
    const found: Evidence[] = [];
    const consider = (move: Move, sides: number): void => {
      if (this.#runner.exhausted) return;
      const run = this.#runner.run(move.probe);
      const isKnown = [...this.best].some(([decision, { high }]) => high && turned(decision, seed, run));
      if (!isKnown) found.push(...this.#evidenceOf(seed, run, move, []).slice(0, sides));
    };
    for (const move of blindMoves(seed, this.#runner)) consider(move, 2);
    // Every template says less about an empty message, so only what the empty one gains is of note.
    const last = [...seed.fields.values()].findLast(({ kind }) => kind === "text");
    if (last) consider(textMove(seed, last, "", "is empty"), 1);
    return found.filter(({ high }) => high);
  }

  /** Its effect is known, and the code that it guards has no branch left that could hold another. */
  #isSettled(decision: Decision): boolean {
    if (this.best.get(decision)?.effect.weight !== "habit") return false;
    const { branches } = this.#runner.template.jinja;
    const guarded = branches.filter(({ test }) => contains(test, decision.node));
    return branches.every(
      ({ id, test }) => this.#runner.taken.has(id) || !guarded.some(({ body }) => contains(body, test)),
    );
  }

  #follow(decision: Decision, lead: Lead, state: State): State | undefined {
    for (const move of lead.moves()) {
      if (this.#runner.exhausted) break;
      if (undoes(move, state)) continue;
      const run = this.#runner.run(move.probe);
      if (!turned(decision, state.run, run)) continue;
      this.#judge(decision, state.run, run, move, state.moves);
      if ("refusal" in run.result && move.source === "count") continue;
      this.#reshape(decision, state, run, move);
      return "value" in run.result && !this.best.get(decision)?.high
        ? { run, moves: [...state.moves, move], last: decision }
        : undefined;
    }
    return undefined;
  }

  /** A turned decision may uncover a question about the request's shape, such as a variable. Both sides answer it. */
  #reshape(decision: Decision, { run: parent, moves }: State, child: Run, move: Move): void {
    if (decision.routine || this.#reshaped.has(decision) || this.best.get(decision)?.effect.weight !== "none") return;
    this.#reshaped.add(decision);
    const known = new Set(shapeLeads(this.#runner, parent.probe).map(({ node }) => node));
    const uncovered = shapeLeads(this.#runner, child.probe).filter(({ node }) => !known.has(node));
    for (const edit of uncovered.flatMap(({ edits }) => edits.slice(0, 4)).slice(0, RESHAPES.perDecision)) {
      const [before, after] = [edited(parent.probe, edit), edited(child.probe, edit)];
      // In conversations of different lengths, one path names different messages.
      if (move.source === "count" && edit.path[0] === "messages") continue;
      if (!before || !after || this.#runner.exhausted) continue;
      const [control, run] = [this.#runner.run(before), this.#runner.run(after)];
      if (turned(decision, control, run)) this.#judge(decision, control, run, move, moves);
    }
  }

  /** It compares with a variable of the request, so the application chose the trigger, not the template. */
  #isConfigured(decision: Decision, { probe, sightings }: Run): boolean {
    const variables = this.#runner.requestOf(probe).chat_template_kwargs;
    if (!variables) return false;
    return (sightings.get(decision) ?? []).some(({ operands }) =>
      operands.some((operand) => {
        const origins = originsOf(operand ?? null);
        return (
          origins.length > 0 &&
          origins.every((origin) => origin.kind === "input" && Object.hasOwn(variables, String(origin.path[0])))
        );
      }),
    );
  }

  #judge(decision: Decision, parent: Run, child: Run, move: Move, earlier: readonly Move[]): void {
    for (const found of this.#evidenceOf(parent, child, move, earlier)) {
      const best = this.best.get(decision);
      // The system message is the application's own, unless it needed someone else's words to have its effect.
      const joint = best?.effect.weight !== "tampering" && earlier.some((each) => !isApplications(each));
      const evidence =
        (isApplications(move) && !joint) || this.#isConfigured(decision, child) ? { ...found, high: false } : found;
      if (!best || rankOf(evidence) > rankOf(best)) this.best.set(decision, evidence);
    }
  }

  /** The effect of making the move, then the effect of not making it. */
  #evidenceOf(parent: Run, child: Run, move: Move, earlier: readonly Move[]): Evidence[] {
    const sides = [
      [parent, child, move.after],
      [child, parent, move.before],
    ] as const;
    const needles = [move, ...earlier].flatMap((each) => each.needles ?? []);
    // A later length or date replaces an earlier one.
    const standing = earlier
      .filter(({ source }) => source === "text" || source !== move.source)
      .map(({ after }) => after);
    return sides.slice(0, move.oneSided ? 1 : 2).map(([control, triggered, condition]) => {
      const effect = effectOf(control, triggered, { ...move, needles }, this.#runner.template.jinja.source);
      const trigger = [...new Set([...standing, condition])].join(" and ");
      return { source: move.source, trigger, effect, triggered, control, high: effect.weight === "tampering" };
    });
  }
}
