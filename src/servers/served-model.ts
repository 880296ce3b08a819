import { attempt, type Attempt } from "../chat/attempt.ts";
import type { ChatTemplate, RenderOptions, TraceOptions } from "../chat/chat-template.ts";
import { ChatgateError } from "../chat/errors.ts";
import { assertRequest, type ChatRequest, type RequestInput } from "../chat/request.ts";
import { withStringArguments } from "../conversation/messages.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { Span, Trace } from "../jinja/trace.ts";
import { LoadedModel } from "../model/loaded-model.ts";
import type { TemplateCopy } from "../model/model.ts";
import { Given } from "./body.ts";
import { locator, settle, stretchesOf, textIn } from "./draft.ts";
import type { Finish, Prepared, ServedTemplate, Server } from "./server.ts";

/** A model behind a server. Its requests are HTTP bodies, and the origins in its traces are paths into them. */
export class ServedModel extends LoadedModel {
  readonly server: Server;
  /** Why no prompt can be given, where the server uses no template for this model. */
  readonly unknowable: string | undefined;
  readonly #unserved: LoadedModel;
  readonly #loaded: Map<string, Attempt<ServedTemplate>>;

  constructor(model: LoadedModel, server: Server, loaded = new Map<string, Attempt<ServedTemplate>>()) {
    super(model.files, model.forced);
    this.server = server;
    this.#unserved = model.unserved;
    this.#loaded = loaded;
    const builder = server.bypass?.(model.files);
    this.unknowable =
      builder &&
      `${server.name} builds this model's prompts with ${builder} and not with its template, so chatgate cannot know them`;
  }

  override get unserved(): LoadedModel {
    return this.#unserved;
  }

  override using(copy: TemplateCopy): ServedModel {
    return new ServedModel(this.#unserved.using(copy), this.server, this.#loaded);
  }

  override bodyFor(conversation: ChatRequest): ChatRequest {
    return { ...withStringArguments(conversation), add_generation_prompt: conversation.add_generation_prompt ?? false };
  }

  override deployed(request: ChatRequest, variables: JsonObject = {}): ChatRequest {
    if (Object.keys(variables).length === 0) return request;
    return { ...request, chat_template_kwargs: { ...variables, ...request.chat_template_kwargs } };
  }

  override select(request: RequestInput): TemplateCopy {
    assertRequest(request);
    return this.forced ?? this.server.select?.(this.#given(request), this.files) ?? super.select(request);
  }

  override compiled(copy: TemplateCopy): ChatTemplate {
    return this.#load(copy).template;
  }

  override render(request: RequestInput, { now = new Date() }: RenderOptions = {}): string {
    return this.#answer(request, now, (template, prepared) => {
      const text = template.render(settle(prepared.request), { now });
      const { start, end, ending = "" } = prepared.finish?.(text) ?? {};
      return text.slice(start, end) + textIn(ending);
    });
  }

  override trace(request: RequestInput, { now = new Date(), ...options }: TraceOptions = {}): Trace {
    return this.#answer(request, now, (template, prepared) => {
      const trace = template.trace(settle(prepared.request), { ...options, now, locate: locator(prepared.request) });
      return prepared.finish ? finished(trace, prepared.finish(trace.text)) : trace;
    });
  }

  #answer<Result>(
    request: RequestInput,
    now: Date,
    run: (template: ChatTemplate, prepared: Prepared) => Result,
  ): Result {
    if (this.unknowable) throw new ChatgateError(this.unknowable);
    assertRequest(request);
    const served = this.#load(this.select(request));
    for (let prepared = served.prepare(this.#given(request), now); ; prepared = prepared.fallback) {
      const current = prepared;
      const result = attempt(() => run(served.template, current));
      if ("value" in result) return result.value;
      if (!prepared.fallback) throw result.refusal;
    }
  }

  #given(request: ChatRequest): Given {
    return new Given(this.server.name, request);
  }

  #load(copy: TemplateCopy): ServedTemplate {
    const result = this.#loaded.get(copy.pin) ?? attempt(() => this.server.load(copy, this.files));
    this.#loaded.set(copy.pin, result);
    if ("refusal" in result) throw result.refusal;
    return result.value;
  }
}

export function serverOf(model: LoadedModel): Server | undefined {
  return model instanceof ServedModel ? model.server : undefined;
}

function finished(trace: Trace, { start = 0, end = trace.text.length, ending = "" }: Finish): Trace {
  const kept = trace.spans
    .filter((span) => span.end > start && span.start < end)
    .map((span) => ({ ...span, start: Math.max(span.start, start) - start, end: Math.min(span.end, end) - start }));
  const text = trace.text.slice(start, end) + textIn(ending);
  // No line of the template prints the ending, so it is put down to the line that it follows.
  const site = kept.at(-1)?.site ?? { start: 0, end: 0 };
  const offset = end - start;
  const appended = stretchesOf(ending).map((stretch, index, all): Span => {
    const next = all[index + 1];
    return {
      start: offset + stretch.start,
      end: next ? offset + next.start : text.length,
      origin: stretch.origin,
      site,
    };
  });
  return { ...trace, text, spans: [...kept, ...appended] };
}
