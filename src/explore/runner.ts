import { attempt, type Attempt } from "../chat/attempt.ts";
import type { ChatTemplate } from "../chat/chat-template.ts";
import { stringifyJson } from "../chat/json.ts";
import { promptRequest, type ChatRequest } from "../chat/request.ts";
import { fail, TemplateError } from "../jinja/errors.ts";
import type { Intercept } from "../jinja/inspect.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { Trace } from "../jinja/trace.ts";
import { clockOf } from "../conversation/clock.ts";
import { decisionsOf, type Decision } from "./decisions.ts";
import { Flow } from "./flow/flow.ts";
import { MOST_SIGHTINGS, Notes, observerOf } from "./observer.ts";
import type { Field } from "../conversation/fields.ts";
import { valueFields } from "./texts.ts";
import { cuesOf, type Cue } from "./cues.ts";

/** A conversation to try, without the deployment's variables. */
export interface Trial {
  readonly request: ChatRequest;
  readonly now?: string | undefined;
}

export interface Run extends Readonly<Notes> {
  readonly trial: Trial;
  readonly result: Attempt<Trace>;
  readonly fields: ReadonlyMap<string, Field>;
}

/** Work is counted in evaluated expressions, never in time, so a search ends the same way on every machine. */
const WORK = { render: 300, character: 0.1, sighting: 10, lostSightings: 500_000, pastLimit: 1_500_000 } as const;
const RENDER_LIMITS = { work: 1_000_000, characters: 2_000_000, spans: 50_000 } as const;
const TOO_LONG = "too long a render for the search to follow";

export function isPastLimit(result: Attempt<Trace>): boolean {
  return "refusal" in result && "kind" in result.refusal && result.refusal.kind === "limit";
}

/** Renders one template on trials, within a budget, and keeps what each render showed. */
export class Runner {
  readonly template: ChatTemplate;
  readonly flow: Flow;
  readonly decisions: readonly Decision[];
  readonly cues: ReadonlyMap<Decision, Cue>;
  /** The branches that any render has taken. */
  readonly taken = new Set<number>();
  readonly #variables: JsonObject;
  readonly #observer: (notes: Notes) => Intercept;
  readonly #runs = new Map<string, Run>();
  #budget: number;

  constructor(template: ChatTemplate, variables: JsonObject, budget: number) {
    const { body } = template.jinja;
    this.template = template;
    this.flow = new Flow(body);
    this.decisions = decisionsOf(body, this.flow);
    this.cues = cuesOf(this.decisions, this.flow);
    this.#variables = variables;
    this.#observer = observerOf(body, this.decisions, this.flow);
    this.#budget = budget;
  }

  get exhausted(): boolean {
    return this.#budget <= 0;
  }

  get runs(): Run[] {
    return [...this.#runs.values()];
  }

  /** The request as it is rendered. */
  requestOf({ request }: Trial): ChatRequest {
    return promptRequest(request, this.#variables);
  }

  run(trial: Trial): Run {
    const key = stringifyJson([trial.request, trial.now]);
    const run = this.#runs.get(key) ?? this.#observe(trial);
    this.#budget -= key.length * WORK.character;
    this.#runs.set(key, run);
    return run;
  }

  /** A render of which nothing is kept. */
  watch(trial: Trial, watcher: Intercept): Attempt<Trace> {
    const floor = this.#budget - RENDER_LIMITS.work;
    const intercept: Intercept = (node, value) =>
      this.#budget-- < floor ? fail("limit", TOO_LONG) : watcher(node, value);
    const result = attempt(() => {
      const trace = this.template.trace(this.requestOf(trial), { now: clockOf(trial), intercept });
      const { text, spans, branches } = trace;
      if (text.length > RENDER_LIMITS.characters || spans.length > RENDER_LIMITS.spans) {
        throw new TemplateError("limit", TOO_LONG, this.template.jinja.source, { start: 0, end: 0 });
      }
      this.#budget -= text.length * WORK.character + spans.length + branches.size;
      for (const id of branches) this.taken.add(id);
      return trace;
    });
    this.#budget -= isPastLimit(result) ? WORK.pastLimit : WORK.render;
    return result;
  }

  #observe(trial: Trial): Run {
    const notes = new Notes();
    const result = this.watch(trial, this.#observer(notes));
    // Each sighting is looked at again for every lead.
    this.#budget -= notes.count > MOST_SIGHTINGS ? WORK.lostSightings : notes.count * WORK.sighting;
    return { ...notes, trial, result, fields: valueFields(trial.request) };
  }
}
