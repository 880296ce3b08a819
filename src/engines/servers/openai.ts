// What vLLM and SGLang share: an OpenAI request in, ids out, and routes between text and ids.
import type { ChatRequest } from "../../chat/request.ts";
import type { JsonObject } from "../../jinja/json.ts";
import type { Rendered } from "../engine.ts";
import type { Endpoint } from "../http.ts";
import { withStringArguments } from "../../conversation/messages.ts";
import { idsIn, textIn, type Refusal } from "./server.ts";

interface Routes {
  readonly prefix: string;
  /** The key of the text in the answer of `/detokenize`. */
  readonly textKey: string;
}

/** A route that answers a chat request with ids. */
export interface IdRoute {
  readonly path: string;
  readonly idsKey: string;
}

export class OpenAiServer {
  readonly tokenizing: IdRoute;
  readonly #endpoint: Endpoint;
  readonly #model: string | undefined;
  readonly #routes: Routes;

  constructor(endpoint: Endpoint, model: string | undefined, routes: Routes) {
    this.#endpoint = endpoint;
    this.#model = model;
    this.#routes = routes;
    this.tokenizing = { path: `${routes.prefix}/tokenize`, idsKey: "tokens" };
  }

  /** A wrong route or model must not pass for a refusal of each case. */
  async assertAnswers(): Promise<void> {
    await this.encode("a");
  }

  async encode(prompt: string): Promise<readonly number[]> {
    const { path, idsKey } = this.tokenizing;
    const body = { model: this.#model, prompt, add_special_tokens: false };
    return idsIn(this.#endpoint, await this.#endpoint.require(path, body), idsKey);
  }

  async render({ path, idsKey }: IdRoute, body: JsonObject): Promise<Rendered | Refusal> {
    const reply = await this.#endpoint.post(path, { ...body, model: this.#model });
    if ("error" in reply) return reply;
    const tokens = idsIn(this.#endpoint, reply.body, idsKey);
    const { prefix, textKey } = this.#routes;
    const decoded = await this.#endpoint.require(`${prefix}/detokenize`, {
      model: this.#model,
      tokens,
      skip_special_tokens: false,
    });
    return { status: "rendered", ids: tokens, text: textIn(this.#endpoint, decoded, textKey) };
  }
}

export function prefillObstacle({ continue_final_message: field }: ChatRequest): string | undefined {
  return typeof field === "string" && field !== "content" ? "it can continue only content" : undefined;
}

export function openAiBody(request: ChatRequest): ChatRequest {
  return {
    ...withStringArguments(request),
    add_generation_prompt: request.add_generation_prompt ?? false,
    continue_final_message: Boolean(request.continue_final_message),
  };
}
