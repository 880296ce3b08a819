import type { JsonObject } from "../jinja/json.ts";
import { Template, type RenderOptions, type TraceOptions } from "../jinja/template.ts";
import type { Branch, Trace } from "../jinja/trace.ts";
import type { Variant } from "../jinja/variant.ts";
import { markPrefill, prefillEnd, type Prefill } from "./prefill.ts";
import { assertRequest, type ChatRequest, type RequestInput } from "./request.ts";
import { chosenTransformers, NEWER_TRANSFORMERS, type TransformersOptions } from "./transformers.ts";
import { aliasLocator, REASONING_NAMES, withNewerMessages } from "./newer-messages.ts";
import { NEWER_JINJA } from "./newer-jinja.ts";

export interface ChatTemplateOptions extends TransformersOptions {
  /** Variables such as `bos_token`. A request's `chat_template_kwargs` override them. */
  readonly specialTokens?: Readonly<Record<string, string>> | undefined;
  /** @internal */
  readonly variant?: Variant | undefined;
}

export type { RenderOptions, TraceOptions };

/** A Jinja chat template, rendered as `apply_chat_template` renders it. */
export class ChatTemplate {
  /** @internal */
  readonly jinja: Template;
  readonly #specialTokens: JsonObject;
  readonly #isNewer: boolean;

  /** Throws a `TemplateError` if the source does not parse. */
  constructor(source: string, options: ChatTemplateOptions = {}) {
    this.#isNewer = chosenTransformers(options) === NEWER_TRANSFORMERS;
    this.jinja = new Template(source, options.variant ?? (this.#isNewer ? NEWER_JINJA : undefined));
    this.#specialTokens = { ...options.specialTokens };
  }

  /** With LF newlines. Every range of a trace is into this text. */
  get source(): string {
    return this.jinja.source;
  }

  /** Every way through the template's conditions and loops, by id. */
  get branches(): readonly Branch[] {
    return this.jinja.branches;
  }

  /** Throws a `TemplateError` or a `RequestError` where transformers would raise. */
  render(request: RequestInput, options: RenderOptions = {}): string {
    assertRequest(request);
    const { variables, prefill } = this.#prepared(request);
    const text = this.jinja.render(variables, options);
    return prefill ? text.slice(0, prefillEnd(text, prefill)) : text;
  }

  /** As `render`, and says who wrote each piece of the text. */
  trace(request: RequestInput, options: TraceOptions = {}): Trace {
    assertRequest(request);
    const { variables, prefill } = this.#prepared(request);
    const trace = this.jinja.trace(variables, this.#isNewer ? { locate: aliasLocator(request), ...options } : options);
    return prefill ? cut(trace, prefillEnd(trace.text, prefill)) : trace;
  }

  #prepared(given: ChatRequest): { variables: JsonObject; prefill: Prefill | undefined } {
    const request = this.#isNewer ? withNewerMessages(given) : given;
    const prefill = markPrefill(request, this.jinja.source, this.#isNewer ? REASONING_NAMES : []);
    return { variables: templateVariables(request, this.#specialTokens, prefill), prefill };
  }
}

/** The variables that transformers gives a template. */
export function templateVariables(request: ChatRequest, specialTokens: JsonObject, prefill?: Prefill): JsonObject {
  return {
    messages: prefill?.messages ?? request.messages,
    tools: request.tools ?? null,
    documents: request.documents ?? null,
    add_generation_prompt: request.add_generation_prompt ?? false,
    ...specialTokens,
    ...request.chat_template_kwargs,
  };
}

function cut(trace: Trace, end: number): Trace {
  const spans = trace.spans
    .filter((span) => span.start < end)
    .map((span) => ({ ...span, end: Math.min(span.end, end) }));
  return { ...trace, text: trace.text.slice(0, end), spans };
}
