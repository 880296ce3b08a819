import { attempt, unlessRefused, valueOf, type Attempt, type Refusal } from "../chat/attempt.ts";
import { RequestError } from "../chat/errors.ts";
import { stringifyJson } from "../chat/json.ts";
import { REASONING_FIELDS } from "../conversation/builders.ts";
import type { ChatRequest } from "../chat/request.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { LoadedModel } from "../model/loaded-model.ts";
import type { TemplateCopy } from "../model/model.ts";
import { fixedClock } from "../conversation/clock.ts";
import { Rendering } from "./rendering.ts";
import { SourceIndex } from "./source.ts";
import { asRead } from "./served.ts";
import type { Trace } from "../jinja/trace.ts";
import { TemplateError } from "../jinja/errors.ts";

export const REASONING_WORD = /^\w*(?:think|thought|reason)\w*$/i;

const OWN_TEXT_LIMIT = 100_000;

class OversizedPrompt extends RequestError {}

/** A template may write so much of its own, and ten characters for each of the request's. */
function assertProportionate(text: string, request: ChatRequest): string {
  if (text.length <= OWN_TEXT_LIMIT || text.length <= OWN_TEXT_LIMIT + 10 * stringifyJson(request).length) return text;
  throw new OversizedPrompt(
    `past the limit of ${OWN_TEXT_LIMIT.toLocaleString("en")} characters of the template's own text`,
  );
}

const DEPTH_LIMITS: ReadonlySet<TemplateError["limit"]> = new Set(["nesting", "loops", "calls", "valueDepth"] as const);

/** Endless recursion is cut short cheaply, and stock templates fall into it on some schemas. */
function isCostly(refusal: Refusal): boolean {
  return (
    refusal instanceof OversizedPrompt ||
    ("kind" in refusal && refusal.limit !== undefined && !DEPTH_LIMITS.has(refusal.limit))
  );
}

/** Renders requests as the deployment does: with its variables, and the template that each request selects. */
export class Renderer {
  readonly model: LoadedModel;
  readonly variables: JsonObject;
  /** The templates that requests can select, where they parse. */
  readonly sources = new Map<TemplateCopy, SourceIndex>();
  /** Every message field that might hold reasoning. */
  readonly reasoningFields: readonly string[];

  /** The first request that the template went past a limit on. No more are rendered, since each could cost as much. */
  overload: { readonly request: ChatRequest; readonly refusal: Refusal } | undefined;
  readonly #attempts = new WeakMap<ChatRequest, Attempt<Rendering>>();

  constructor(model: LoadedModel, variables: JsonObject) {
    this.model = model;
    this.variables = variables;
    for (const tools of [null, []]) {
      const copy = this.selected({ messages: [{}], tools });
      if (!copy || this.sources.has(copy)) continue;
      const template = unlessRefused(() => model.compiled(copy));
      if (template) this.sources.set(copy, new SourceIndex(template.jinja));
    }
    const named = [...this.sources.values()].flatMap(({ mentions, variables: names }) =>
      [...mentions.keys()].filter((word) => REASONING_WORD.test(word) && !names.has(word)),
    );
    this.reasoningFields = [...new Set([...REASONING_FIELDS, ...named])];
  }

  selected(request: ChatRequest): TemplateCopy | undefined {
    return unlessRefused(() => this.model.select(request));
  }

  deployed(request: ChatRequest): ChatRequest {
    return this.model.deployed(request, this.variables);
  }

  attempt(request: ChatRequest, now?: Date): Attempt<Rendering> {
    if (now) return this.#trace(request, now);
    const result = this.#attempts.get(request) ?? this.#trace(request, fixedClock());
    this.#attempts.set(request, result);
    return result;
  }

  #trace(given: ChatRequest, now: Date): Attempt<Rendering> {
    const request = this.deployed(given);
    return this.#guarded(request, () => {
      const trace = this.model.trace(request, { now });
      assertProportionate(trace.text, request);
      return this.renderingOf(request, trace);
    });
  }

  /** `trace` is the model's for this request. */
  renderingOf(request: ChatRequest, trace: Trace): Rendering {
    const copy = this.model.select(request);
    const source = this.sources.get(copy) ?? new SourceIndex(this.model.compiled(copy).jinja);
    return new Rendering({
      request: asRead(this.model, request, trace),
      copy,
      source,
      trace,
      reasoningFields: this.reasoningFields,
    });
  }

  render(request: ChatRequest): Rendering | undefined {
    return valueOf(this.attempt(request));
  }

  /** Without a trace, which is much quicker. */
  text(request: ChatRequest, now = fixedClock()): string | undefined {
    const deployed = this.deployed(request);
    return valueOf(this.#guarded(deployed, () => assertProportionate(this.model.render(deployed, { now }), deployed)));
  }

  #guarded<Value>(request: ChatRequest, render: () => Value): Attempt<Value> {
    if (this.overload) return this.overload;
    const result = attempt(render);
    if ("refusal" in result && isCostly(result.refusal)) this.overload = { request, refusal: result.refusal };
    return result;
  }
}
