import { valueOf, type Attempt } from "../chat/attempt.ts";
import type { ChatRequest } from "../chat/request.ts";
import type { Subject } from "./subject.ts";
import { REASONING_SAMPLES, SAMPLES } from "../conversation/samples.ts";
import { inDialect, learnDialect, type Dialect } from "./dialect.ts";
import { learnReasoningControls, switched, withReasoningIn, type ReasoningControls } from "./reasoning-controls.ts";
import { Renderer } from "./renderer.ts";
import type { Rendering } from "./rendering.ts";
import type { TemplateCopy } from "../model/model.ts";

/** A request as it was sent, and what came of it. */
export interface Probe {
  readonly request: ChatRequest;
  readonly result: Attempt<Rendering>;
  readonly rendering: Rendering | undefined;
}

/** Speaks to a model in the forms that it understands, and renders each conversation once. */
export class Prober {
  readonly renderer: Renderer;
  readonly dialect: Dialect;
  readonly reasoning: ReasoningControls;
  readonly #probes = new Map<ChatRequest, Probe>();

  /** With `tools`, every conversation offers tools, and so reaches a `tool_use` template. */
  constructor(renderer: Renderer, { tools } = { tools: false }) {
    this.renderer = renderer;
    this.dialect = learnDialect((request) => renderer.render(request), tools);
    this.reasoning = learnReasoningControls(renderer, this.dialect);
  }

  /** A conversation in this model's dialect. One with reasoning has it in the model's field, and switched on. */
  spell(conversation: ChatRequest): ChatRequest {
    const request = inDialect(conversation, this.dialect);
    if (request.messages.every((message) => message["reasoning_content"] === undefined)) return request;
    const { fields, toggle } = this.reasoning;
    return switched(withReasoningIn(request, fields[0] ?? "reasoning_content"), toggle, true);
  }

  probe(conversation: ChatRequest): Probe {
    const probe = this.#probes.get(conversation) ?? this.send(this.spell(conversation));
    this.#probes.set(conversation, probe);
    return probe;
  }

  /** Exactly as given. */
  send(request: ChatRequest, now?: Date): Probe {
    const result = this.renderer.attempt(request, now);
    return { request: this.renderer.deployed(request), result, rendering: valueOf(result) };
  }

  render(conversation: ChatRequest): Rendering | undefined {
    return this.probe(conversation).rendering;
  }

  all(): Probe[] {
    const reasoned = this.reasoning.fields.length > 0 ? Object.values(REASONING_SAMPLES) : [];
    return [...Object.values(SAMPLES), ...reasoned].map((conversation) => this.probe(conversation));
  }
}

const probers = new WeakMap<Subject, Map<TemplateCopy | undefined, Prober>>();

/** Every check of one subject reads the same renders. With `copy`, all requests are given to that template. */
export function proberOf(subject: Subject, copy?: TemplateCopy): Prober {
  const { model, variables } = subject;
  const known = probers.get(subject) ?? new Map<TemplateCopy | undefined, Prober>();
  const key = model.files.templates.length === 1 && copy?.label === "default" ? undefined : copy;
  const prober =
    known.get(key) ??
    new Prober(new Renderer(key ? model.using(key) : model, variables), { tools: key?.name === "tool_use" });
  probers.set(subject, known.set(key, prober));
  return prober;
}
