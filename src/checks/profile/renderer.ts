import { attempt, type Attempt } from "../../chat/attempt.ts";
import { promptRequest, type ChatRequest } from "../../chat/request.ts";
import type { JsonObject } from "../../jinja/json.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { TemplateCopy } from "../../model/model.ts";
import { fixedClock } from "../clock.ts";
import { REASONING_FIELDS } from "./fields.ts";
import { Rendering } from "./rendering.ts";
import { SourceIndex } from "./source.ts";

export const REASONING_WORD = /^\w*(?:think|thought|reason)\w*$/i;

export const valueOf = <Value>(result: Attempt<Value>): Value | undefined =>
  "value" in result ? result.value : undefined;

/** Renders requests as the deployment does: with its variables, and the template that each request selects. */
export class Renderer {
  readonly model: LoadedModel;
  readonly variables: JsonObject;
  /** The templates that requests can select, where they parse. */
  readonly sources = new Map<TemplateCopy, SourceIndex>();
  /** Every message field that might hold reasoning. */
  readonly reasoningFields: readonly string[];

  readonly #attempts = new WeakMap<ChatRequest, Attempt<Rendering>>();

  constructor(model: LoadedModel, variables: JsonObject) {
    this.model = model;
    this.variables = variables;
    for (const tools of [null, []]) {
      const copy = this.selected({ messages: [{}], tools });
      if (!copy || this.sources.has(copy)) continue;
      const template = valueOf(attempt(() => model.compiled(copy)));
      if (template) this.sources.set(copy, new SourceIndex(template.jinja));
    }
    const named = [...this.sources.values()].flatMap(({ mentions, variables: names }) =>
      [...mentions.keys()].filter((word) => REASONING_WORD.test(word) && !names.has(word)),
    );
    this.reasoningFields = [...new Set([...REASONING_FIELDS, ...named])];
  }

  selected(request: ChatRequest): TemplateCopy | undefined {
    return valueOf(attempt(() => this.model.select(request)));
  }

  deployed(request: ChatRequest): ChatRequest {
    return promptRequest(request, this.variables);
  }

  attempt(request: ChatRequest, now?: Date): Attempt<Rendering> {
    if (now) return this.#trace(request, now);
    const result = this.#attempts.get(request) ?? this.#trace(request, fixedClock());
    this.#attempts.set(request, result);
    return result;
  }

  #trace(given: ChatRequest, now: Date): Attempt<Rendering> {
    const request = this.deployed(given);
    return attempt(() => {
      const copy = this.model.select(request);
      const template = this.model.compiled(copy);
      const source = this.sources.get(copy) ?? new SourceIndex(template.jinja);
      const trace = template.trace(request, { now });
      return new Rendering({ request, copy, source, trace, reasoningFields: this.reasoningFields });
    });
  }

  render(request: ChatRequest): Rendering | undefined {
    return valueOf(this.attempt(request));
  }

  /** Without a trace, which is much quicker. */
  text(request: ChatRequest, now = fixedClock()): string | undefined {
    return valueOf(attempt(() => this.model.render(this.deployed(request), { now })));
  }
}
