import { ChatTemplate, type RenderOptions, type TraceOptions } from "../../chat/chat-template.ts";
import type { ChatRequest, RequestInput } from "../../chat/request.ts";
import type { JsonObject } from "../../jinja/json.ts";
import { normalizeNewlines } from "../../jinja/position.ts";
import type { Trace } from "../../jinja/trace.ts";
import { firstUnparsable } from "./jinja/syntax.ts";
import { llamaVariant } from "./jinja/variant.ts";
import { StartFailure } from "../start-failure.ts";
import type { Range } from "../../jinja/syntax/ast.ts";

/** A template in llama.cpp's Jinja, with the variables that llama-server leaves undefined left so. */
export class LlamaTemplate extends ChatTemplate {
  readonly #tokens: JsonObject;

  /** Throws a `TemplateError` if either Python's Jinja or llama.cpp's cannot parse the text. */
  constructor(text: string, specialTokens: Readonly<Record<string, string>>) {
    const source = normalizeNewlines(text);
    super(source, { variant: llamaVariant(source) });
    const unparsable = firstUnparsable(source, this.jinja.body);
    if (unparsable) this.stopsServer(`llama.cpp's Jinja cannot parse ${unparsable.what}`, unparsable.at);
    this.#tokens = { bos_token: specialTokens["bos_token"] ?? "", eos_token: specialTokens["eos_token"] ?? "" };
  }

  override render(request: RequestInput, options?: RenderOptions): string {
    return this.jinja.render(this.#variables(request as ChatRequest), options);
  }

  override trace(request: RequestInput, options?: TraceOptions): Trace {
    return this.jinja.trace(this.#variables(request as ChatRequest), options);
  }

  stopsServer(reason: string, at: Range = { start: 0, end: 0 }): never {
    throw new StartFailure(
      "syntax",
      `llama-server does not start with this template: ${reason}`,
      this.jinja.source,
      at,
    );
  }

  #variables({ messages, tools, add_generation_prompt, chat_template_kwargs }: ChatRequest): JsonObject {
    return {
      messages,
      tools,
      ...this.#tokens,
      ...chat_template_kwargs,
      ...(add_generation_prompt && { add_generation_prompt }),
    };
  }
}
