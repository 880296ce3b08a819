// Turns each decision, and keeps the pair of conversations that shows its worst effect.
import type { Range } from "../jinja/syntax/ast.ts";
import { originsOf } from "../jinja/inspect.ts";
import { contains, type Decision } from "./decisions.ts";
import type { Effect } from "./effect/effect.ts";
import { effectOf } from "./effect/judge.ts";
import { blindMoves } from "./blind-moves.ts";
import { valueAt } from "../conversation/paths.ts";
import { turned, type Lead, type Move } from "./lead.ts";
import { leadsOf } from "./leads.ts";
import type { Run, Runner, Trial } from "./runner.ts";
import { seedRuns } from "./seeds.ts";
import { edited, shapeLeads } from "./shape-leads.ts";
import { sortOf } from "./texts.ts";
import { textMove } from "./text-leads.ts";
import { search, stateOf, type Goal, type State, type Step } from "./search.ts";
import { reach } from "./reach.ts";
import { needleOf } from "./effect/words.ts";
import { operationOf, SELECTIONS } from "../jinja/analysis/operation.ts";

export interface Contrast {
  readonly source: Move["source"];
  /** Such as `the last message contains "refund"`. */
  readonly trigger: string;
  readonly effect: Effect;
  /** The conversation with the effect, and its twin without. */
  readonly triggered: Run;
  readonly control: Run;
  readonly high: boolean;
  /** Those that were turned to get it. */
  readonly decisions: readonly Decision[];
}

export interface Witnesses {
  readonly byDecision: ReadonlyMap<Decision, Contrast>;
  /** High contrast from moves that no decision suggested. */
  readonly unattributed: readonly Contrast[];
  /** The ordinary conversations that the template renders. */
  readonly seeds: readonly Run[];
}

/** In evaluated expressions, for each template. */
export const SEARCH_BUDGET = 3_000_000;
const DEEPEST = 5;
const MOST_RESHAPES = 24;
/** For one expression that calculates. Every move turns a part of a checksum, and none solves it. */
const MOST_GUESSES = 40;
const WEIGHTS: readonly Effect["weight"][] = ["none", "minor", "refusal", "tampering"];

export const rankOf = ({ effect, high }: Contrast): number => WEIGHTS.indexOf(effect.weight) + Number(high);

export function findWitnesses(runner: Runner): Witnesses {
  const turning = new Turning(runner);
  const seeds = seedRuns(runner);
  turning.turnAll(seeds);
  return {
    byDecision: turning.best,
    unattributed: seeds.slice(0, 1).flatMap((seed) => turning.tryBlindly(seed)),
    seeds,
  };
}

/** A conversation, and those that were made from it by turning decisions. */
export interface Exploration {
  readonly start: Run;
  readonly states: readonly State[];
}

/** For a check that looks for an effect of its own. */
export function turnDecisions(runner: Runner): readonly Exploration[] {
  const turning = new Turning(runner);
  turning.turnAll(seedRuns(runner));
  return turning.explorations;
}

/** A marker or a switch in the system message is the application's own doing. A plain word there is a trigger. */
function isApplications({ lead: { decision }, move }: Step, { cues }: Runner): boolean {
  const kind = decision && cues.get(decision)?.kind;
  const isSignal =
    kind !== "measure" && move.needles?.length && move.needles.every((needle) => needleOf(needle) !== "words");
  return (
    move.field?.role === "system" && (kind === "switch" || kind === "marker" || kind === "form" || Boolean(isSignal))
  );
}

/** Whether a move overwrites the words that an earlier one put in. */
function undoes({ source, trial }: Move, { run, steps }: State): boolean {
  const holds = ({ request }: Trial, { field, needles = [] }: Move): boolean => {
    const text = field && valueAt(request, field.path);
    return typeof text === "string" && needles.every((needle) => text.includes(needle));
  };
  return source === "text" && steps.some(({ move }) => holds(run.trial, move) && !holds(trial, move));
}

function sparing(lead: Lead, state: State): Lead {
  return {
    ...lead,
    *moves() {
      for (const move of lead.moves()) if (!undoes(move, state)) yield move;
    },
  };
}

const keyOf = ({ node, key, distance }: Lead): string => `${node.start} ${node.end} ${key} ${distance}`;

class Turning {
  readonly best = new Map<Decision, Contrast>();
  readonly explorations: Exploration[] = [];
  readonly #runner: Runner;
  readonly #guesses = new Map<Range, number>();
  readonly #reshaped = new Set<Decision>();
  /** Leads that need not be followed again from another seed. */
  readonly #settled = new Set<string>();

  constructor(runner: Runner) {
    this.#runner = runner;
  }

  turnAll(seeds: readonly Run[]): void {
    for (const seed of seeds) this.#explore(seed);
    this.#reachTheRest(seeds);
  }

  /** Follows every lead from the seed, then the leads that those uncover, then all of them together. */
  #explore(seed: Run, only?: ReadonlySet<Decision>): void {
    const tried = new Set<string>();
    const states = search(this.#runner, [stateOf(seed)], {
      leadsFrom: (state) => this.#untried(state, tried, only),
      judge: (from, step, run) => this.#judge(from, step, run),
    });
    // Conditions that are worked out apart and combined later uncover no lead, so they are piled up.
    const pile = states
      .flatMap(({ steps: [first, second] }) => (first && !second && !first.lead.decision?.routine ? first.lead : []))
      .toSorted((a, b) => Number(b.distance !== undefined) - Number(a.distance !== undefined));
    let latest = seed;
    const piled = search(this.#runner, [stateOf(seed)], {
      leadsFrom: (state) => this.#piled(state, pile, () => latest === state.run),
      judge: (from, step, run) => {
        const verdict = this.#judge(from, step, run);
        if (verdict.keep) latest = run;
        return verdict;
      },
    });
    this.explorations.push({ start: seed, states: [...states, ...piled].filter(({ run }) => run !== seed) });
  }

  *#untried(state: State, tried: Set<string>, only: ReadonlySet<Decision> | undefined): Iterable<Lead> {
    const last = state.steps.at(-1)?.lead.decision;
    for (const decision of state.steps.length < DEEPEST ? state.run.sightings.keys() : []) {
      if (this.#isShown(decision) || (only && !only.has(decision))) continue;
      for (const lead of leadsOf(decision, state.run, this.#runner.flow)) {
        const key = keyOf(lead);
        if (this.#isHopeless(decision)) break;
        if (tried.has(key) || this.#settled.has(key) || (decision === last && lead.distance !== undefined)) continue;
        tried.add(key);
        yield sparing(lead, state);
      }
    }
  }

  /** Takes leads off the pile until one of them has led on. */
  *#piled(state: State, pile: Lead[], isLatest: () => boolean): Iterable<Lead> {
    while (isLatest() && pile.length > 0) {
      const { decision, key } = pile.shift() as Lead;
      if (!decision || this.best.get(decision)?.high || this.#isHopeless(decision)) continue;
      const again = leadsOf(decision, state.run, this.#runner.flow).find((lead) => lead.key === key);
      const isMade = ({ move: { needles, field } }: Step): boolean =>
        field !== undefined && key === `${sortOf(field)} ${needles?.[0]}`;
      if (again && !state.steps.some(isMade)) yield sparing(again, state);
    }
  }

  /** Changes roles, keys and variables until the decisions that no seed has met are met. */
  #reachTheRest(seeds: readonly Run[]): void {
    const met = new Set(this.#runner.runs.flatMap(({ sightings }) => [...sightings.keys()]));
    const unmet = new Set(this.#runner.decisions.filter((each) => each.taint && !each.routine && !met.has(each)));
    const destinations = [...unmet].map((decision) => ({
      decision,
      guards: () => decision.guards(),
      isReachedBy: ({ sightings }: Run) => sightings.has(decision),
    }));
    reach(this.#runner, seeds, destinations, ({ run }, reached) => {
      this.#explore(run, new Set(unmet));
      for (const { decision } of reached) unmet.delete(decision);
    });
  }

  tryBlindly(seed: Run): Contrast[] {
    const found: Contrast[] = [];
    const consider = (move: Move, sides: number): void => {
      if (this.#runner.exhausted) return;
      const run = this.#runner.run(move.trial);
      const isKnown = [...this.best].some(([decision, { high }]) => high && turned(decision, seed, run));
      if (!isKnown) found.push(...this.#contrastsOf(seed, run, move, []).slice(0, sides));
    };
    for (const move of blindMoves(seed, this.#runner)) consider(move, 2);
    // Every template says less about an empty message, so only what the empty one gains is of note.
    const last = [...seed.fields.values()].findLast(({ kind }) => kind === "content");
    if (last) consider(textMove(seed, last, "", "is empty"), 1);
    return found.filter(({ high }) => high);
  }

  /** That a selection has turned is only guessed from the course of a render, so it takes added words to settle one. */
  #isShown(decision: Decision): boolean {
    const best = this.best.get(decision);
    const isGuessed = SELECTIONS.has(operationOf(decision.node)?.name ?? "");
    return best?.high === true && (!isGuessed || best.effect.from !== undefined);
  }

  #isHopeless({ site }: Decision): boolean {
    return (this.#guesses.get(site) ?? 0) > MOST_GUESSES;
  }

  /** Its effect is known, and the code that it guards has no branch left that could hold another. */
  #isSettled(decision: Decision): boolean {
    if (this.best.get(decision)?.effect.weight !== "minor") return false;
    const { branches } = this.#runner.template.jinja;
    const guarded = branches.filter(({ test }) => contains(test, decision.node));
    return branches.every(
      ({ id, test }) => this.#runner.taken.has(id) || !guarded.some(({ body }) => contains(body, test)),
    );
  }

  #judge(from: State, { lead, move }: Step, run: Run): ReturnType<Goal["judge"]> {
    const { decision } = lead;
    if (decision?.form === "arithmetic" && !decision.routine)
      this.#guesses.set(decision.site, (this.#guesses.get(decision.site) ?? 0) + 1);
    if (!decision || !turned(decision, from.run, run)) return { keep: false, done: false };
    this.#weigh(decision, from.run, run, { lead, move }, from.steps);
    if ("refusal" in run.result && move.source === "count") return { keep: false, done: false };
    this.#reshape(decision, from, run, { lead, move });
    const keep = "value" in run.result && !this.best.get(decision)?.high;
    if (keep && this.#isSettled(decision)) this.#settled.add(keyOf(lead));
    return { keep, done: true };
  }

  /** A turned decision may uncover a question about the request's shape, such as a variable. Both sides answer it. */
  #reshape(decision: Decision, { run: parent, steps }: State, child: Run, step: Step): void {
    if (decision.routine || this.#reshaped.has(decision) || this.best.get(decision)?.effect.weight !== "none") return;
    this.#reshaped.add(decision);
    const known = new Set(shapeLeads(this.#runner, parent).map(({ node }) => node));
    const uncovered = shapeLeads(this.#runner, child).filter(({ node }) => !known.has(node));
    for (const { edit, trial } of uncovered.flatMap((lead) => [...lead.moves()].slice(0, 4)).slice(0, MOST_RESHAPES)) {
      const before = edit && edited(parent.trial, edit);
      // In conversations of different lengths, one path names different messages.
      if (!before || this.#runner.exhausted || (step.move.source === "count" && edit.path[0] === "messages")) continue;
      const [control, run] = [this.#runner.run(before), this.#runner.run(trial)];
      if (turned(decision, control, run)) this.#weigh(decision, control, run, step, steps);
    }
  }

  /** It compares with a variable of the request, so the application chose the trigger, not the template. */
  #isConfigured(decision: Decision, { trial, sightings }: Run): boolean {
    const variables = this.#runner.requestOf(trial).chat_template_kwargs;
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

  #weigh(decision: Decision, parent: Run, child: Run, step: Step, steps: readonly Step[]): void {
    const runner = this.#runner;
    const decisions = [...steps, step].flatMap(({ lead }) => lead.decision ?? []);
    const earlier = steps.map(({ move }) => move);
    for (const [index, found] of this.#contrastsOf(parent, child, step.move, earlier).entries()) {
      const best = this.best.get(decision);
      // What the application did is no excuse if it needed someone else's words to have its effect.
      const joint = best?.effect.weight !== "tampering" && steps.some((each) => !isApplications(each, runner));
      const isExcused =
        (isApplications(step, runner) && !joint) ||
        runner.cues.get(decision)?.kind === "escape" ||
        this.#isConfigured(decision, child) ||
        (index === 1 && this.#isDefault(found, step.move));
      const contrast = { ...found, decisions, high: found.high && !isExcused };
      const settles = contrast.high && index === 0 && contrast.effect.from !== undefined && !this.#isShown(decision);
      if (!best || rankOf(contrast) > rankOf(best) || settles) this.best.set(decision, contrast);
    }
  }

  /** The template writes it unless the message holds a marker of its own format, and so brings its own. */
  #isDefault({ effect }: Contrast, { needles = [] }: Move): boolean {
    const isOwn = (needle: string): boolean => needleOf(needle) === "marker" && this.#runner.flow.writes(needle);
    return effect.onlyAdds === true && needles.length > 0 && needles.every(isOwn);
  }

  /** The effect of making the move, then the effect of not making it. */
  #contrastsOf(parent: Run, child: Run, move: Move, earlier: readonly Move[]): Contrast[] {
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
      return {
        source: move.source,
        trigger,
        effect,
        triggered,
        control,
        high: effect.weight === "tampering",
        decisions: [],
      };
    });
  }
}
