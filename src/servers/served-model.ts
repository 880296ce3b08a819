import { attempt, type Attempt } from "../chat/attempt.ts";
import type { ChatTemplate, RenderOptions, TraceOptions } from "../chat/chat-template.ts";
import { ChatgateError } from "../chat/errors.ts";
import { assertRequest, type ChatRequest, type RequestInput } from "../chat/request.ts";
import { isJsonObject, type JsonObject } from "../jinja/json.ts";
import type { Span, Trace } from "../jinja/trace.ts";
import { LoadedModel, type AddedIds } from "../model/loaded-model.ts";
import type { TemplateCopy } from "../model/model.ts";
import { Given } from "./body.ts";
import { locator, settle, stretchesOf, textIn } from "./draft.ts";
import type { Finish, Prepared, ServedTemplate, Server } from "./server.ts";
import { asPosted, isTranscript, withNextTurn, withoutNextTurn } from "./client.ts";
import { countCodePoints } from "../jinja/text/code-points.ts";

/** A model behind a server. Its requests are HTTP bodies, and the origins in its traces are paths into them. */
export class ServedModel extends LoadedModel {
  readonly server: Server;
  readonly #unserved: LoadedModel;
  #loaded = new Map<string, Attempt<ServedTemplate>>();
  #hasClient = false;

  /** Throws a `ChatgateError` where the server uses no template for this model. */
  constructor(model: LoadedModel, server: Server) {
    super(model.files, model.forced);
    this.server = server;
    this.#unserved = model.unserved;
    const builder = server.bypass?.(model.files);
    if (builder === undefined) return;
    throw new ChatgateError(
      `${server.name} builds this model's prompts with ${builder}, not with its template, so chatgate cannot know them. Choose transformers to judge the template, and list a running ${server.name} under the model's engines to compare the two.`,
    );
  }

  override get unserved(): LoadedModel {
    return this.#unserved;
  }

  override get caveats(): readonly string[] {
    const { server } = this;
    const untested = `${server.name} is untested: chatgate's account of it has never been compared with a running one`;
    return [...(server.tested ? [] : [untested]), ...[server.doubt?.(this.files) ?? []].flat()];
  }

  override using(copy: TemplateCopy): ServedModel {
    return this.#sibling(this.#unserved.using(copy), this.#hasClient);
  }

  /** The same model, taking conversations that are written for transformers: a client posts each one. */
  withClient(): ServedModel {
    return this.#sibling(this.#unserved, true);
  }

  #sibling(unserved: LoadedModel, hasClient: boolean): ServedModel {
    const model = new ServedModel(unserved, this.server);
    model.#loaded = this.#loaded;
    model.#hasClient = hasClient;
    return model;
  }

  /** A server has its own rules for the variables. */
  override checked(request: RequestInput): ChatRequest {
    assertRequest(isJsonObject(request) ? { ...request, chat_template_kwargs: null } : request);
    return request as ChatRequest;
  }

  override bodyFor(conversation: ChatRequest): ChatRequest {
    return asPosted(conversation);
  }

  override deployed(request: ChatRequest, variables: JsonObject = {}): ChatRequest {
    if (Object.keys(variables).length === 0) return request;
    return { ...request, chat_template_kwargs: { ...variables, ...request.chat_template_kwargs } };
  }

  override select(request: RequestInput): TemplateCopy {
    const body = this.checked(request);
    const { messages, tools = null } = body;
    return (
      this.forced ??
      this.server.select?.(new Given(this.server.name, body), this.files) ??
      super.select({ messages, tools })
    );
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

  /** The request that the server hands to the template. */
  handed(request: ChatRequest, now: Date): ChatRequest {
    return settle(this.#prepare(this.#load(this.select(request)), request, now).request) as ChatRequest;
  }

  override async addedIds(): Promise<AddedIds> {
    const { first = "", last = "" } = this.server.addedEnds?.(this.files) ?? {};
    const idsOf = async (text: string): Promise<number[]> =>
      text === "" ? [] : ((await this.tokenizer?.tokenize(text)) ?? []).map(({ id }) => id);
    return { first: await idsOf(first), last: await idsOf(last) };
  }

  #answer<Result>(
    request: RequestInput,
    now: Date,
    run: (template: ChatTemplate, prepared: Prepared) => Result,
  ): Result {
    const body = this.checked(request);
    const served = this.#load(this.select(request));
    for (let prepared = this.#prepare(served, body, now); ; prepared = prepared.fallback) {
      const current = prepared;
      const result = attempt(() => run(served.template, current));
      if ("value" in result) return result.value;
      if (!prepared.fallback) throw result.refusal;
    }
  }

  #prepare(served: ServedTemplate, request: ChatRequest, now: Date): Prepared {
    if (!this.#hasClient || !isTranscript(request)) return served.prepare(this.#given(request), now);
    return withoutNextTurn(served.prepare(this.#given(withNextTurn(request)), now));
  }

  #given(request: ChatRequest): Given {
    return new Given(this.server.name, this.#hasClient ? asPosted(request) : request);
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
  const dropped = countCodePoints(trace.text.slice(0, start));
  const generations = trace.generations.map((range) => ({ start: range.start - dropped, end: range.end - dropped }));
  return { ...trace, text, spans: [...kept, ...appended], generations };
}
