import { attempt, type Attempt } from "../../../chat/attempt.ts";
import type { ChatTemplate } from "../../../chat/chat-template.ts";
import { stringifyJson } from "../../../chat/json.ts";
import { promptRequest, type ChatRequest } from "../../../chat/request.ts";
import { fail, TemplateError } from "../../../jinja/errors.ts";
import { isTruthy, textOf, type Value } from "../../../jinja/inspect.ts";
import type { JsonObject } from "../../../jinja/json.ts";
import type { Expression, Node } from "../../../jinja/syntax/ast.ts";

import type { Trace } from "../../../jinja/trace.ts";

import { clockOf } from "../../clock.ts";
import { decisionsOf, type Decision } from "../decisions.ts";
import { flowOf, type Flow } from "../flow/flow.ts";
import { MEASURES, operandsOf, operationOf } from "../flow/operation.ts";
import { walk } from "../../../jinja/syntax/walk.ts";
import { Taint } from "../flow/taint.ts";
import { append } from "../multimap.ts";

import { fieldsOf, type Field } from "./fields.ts";
import { argumentPath, holdsField } from "./origins.ts";

/** A conversation to try, without the deployment's variables. */
export interface Probe {
  readonly request: ChatRequest;
  readonly now?: string | undefined;
}

/** One evaluation of a decision. An operand that a short circuit skipped is `undefined`. */
export interface Sighting {
  readonly operands: readonly (Value | undefined)[];
  readonly result: Value;
}

export interface Run {
  readonly probe: Probe;
  readonly result: Attempt<Trace>;
  readonly fields: ReadonlyMap<string, Field>;
  readonly sightings: ReadonlyMap<Decision, readonly Sighting[]>;
  /** The values whose length or count was taken, in order. */
  readonly measured: readonly Sighting[];
  readonly clockFormats: ReadonlySet<string>;
  /** The way that each `and` and `or` went, as its offset with a sign. A new one is progress through a condition, though no branch shows it. */
  readonly junctions: ReadonlySet<number>;
}

/** Sees each expression's value, and may replace it. `valueOf` gives the latest value of any other expression. */
export type Watcher = (node: Expression, value: Value, valueOf: (node: Node) => Value | undefined) => Value | void;

/** Work is counted in evaluated expressions, never in time, so a search ends the same way on every machine. */
const WORK = { render: 300, character: 0.1, sighting: 10, pastLimit: 1_500_000 } as const;
const MOST_WORK_PER_RENDER = 1_000_000;
const LONGEST_PROMPT = 2_000_000;
const MOST_SPANS = 50_000;
const TOO_LONG = "too long a render for the search to follow";
const MOST_SIGHTINGS = 20_000;

export function isPastLimit(result: Attempt<Trace>): boolean {
  return "refusal" in result && "kind" in result.refusal && result.refusal.kind === "limit";
}

/** Renders one template on probes, within a budget, and records what its decisions saw. */
export class Runner {
  readonly template: ChatTemplate;
  readonly flow: Flow;
  readonly decisions: readonly Decision[];
  readonly #variables: JsonObject;
  readonly #byNode: ReadonlyMap<Node, Decision>;
  readonly #measures = new Map<Node, Expression[]>();
  readonly #runs = new Map<string, Run>();
  #budget: number;

  constructor(template: ChatTemplate, variables: JsonObject, budget: number) {
    const { body } = template.jinja;
    this.template = template;
    this.flow = flowOf(body);
    this.decisions = decisionsOf(body, this.flow);
    this.#variables = variables;
    this.#byNode = new Map(this.decisions.map((decision) => [decision.node, decision]));
    this.#budget = budget;
    walk(body, (node) => {
      if (MEASURES.has(operationOf(node)?.name ?? "")) this.#measures.set(node, operandsOf(node as Expression));
    });
  }

  get exhausted(): boolean {
    return this.#budget <= 0;
  }

  get runs(): Run[] {
    return [...this.#runs.values()];
  }

  /** The request as it is rendered. */
  requestOf({ request }: Probe): ChatRequest {
    return promptRequest(request, this.#variables);
  }

  run(probe: Probe): Run {
    const key = stringifyJson([probe.request, probe.now]);
    const run = this.#runs.get(key) ?? this.#observe(probe);
    this.#budget -= key.length * WORK.character;
    this.#runs.set(key, run);
    return run;
  }

  watch(probe: Probe, watcher: Watcher): Attempt<Trace> {
    const values = new Map<Node, Value>();
    const valueOf = (node: Node): Value | undefined => (node.type === "Constant" ? node.value : values.get(node));
    const floor = this.#budget - MOST_WORK_PER_RENDER;
    const intercept = (node: Expression, value: Value): Value | undefined => {
      if (this.#budget-- < floor) fail("limit", TOO_LONG);
      values.set(node, value);
      return watcher(node, value, valueOf) ?? undefined;
    };
    const result = attempt(() => {
      const trace = this.template.trace(this.requestOf(probe), { now: clockOf(probe), intercept });
      if (trace.text.length <= LONGEST_PROMPT && trace.spans.length <= MOST_SPANS) return trace;
      throw new TemplateError("limit", TOO_LONG, this.template.jinja.source, { start: 0, end: 0 });
    });
    this.#budget -= WORK.render;
    if ("value" in result)
      this.#budget -=
        result.value.text.length * WORK.character + result.value.spans.length + result.value.branches.size;
    else if (isPastLimit(result)) this.#budget -= WORK.pastLimit;
    return result;
  }

  #observe(probe: Probe): Run {
    const sightings = new Map<Decision, Sighting[]>();
    const measured: Sighting[] = [];
    const clockFormats = new Set<string>();
    const junctions = new Set<number>();
    let room = MOST_SIGHTINGS;
    const result = this.watch(probe, (node, value, valueOf) => {
      if (node.type === "Name" || node.type === "Constant" || room <= 0) return;
      if (node.type === "Logical")
        junctions.add(isTruthy(valueOf(node.left) ?? null) ? node.right.start : -node.right.start);
      const decision = this.#byNode.get(node);
      if (decision) {
        const operands = decision.operands.map(valueOf);
        if (decision.taint || operands.some((operand) => holdsField(operand) || argumentPath(operand))) {
          append(sightings, decision, { operands, result: value });
          room--;
        }
      }
      const measure = this.#measures.get(node);
      if (measure && measured.length < MOST_SIGHTINGS) measured.push({ operands: measure.map(valueOf), result: value });
      if (node.type === "Call" && this.flow.taintOf(node.callee) === Taint.clock)
        clockFormats.add(textOf(valueOf(operandsOf(node)[1] ?? node) ?? null) ?? "");
    });
    // Each sighting is looked at again for every lead.
    this.#budget -= (MOST_SIGHTINGS - room) * WORK.sighting;
    return { probe, result, fields: fieldsOf(probe.request), sightings, measured, clockFormats, junctions };
  }
}
