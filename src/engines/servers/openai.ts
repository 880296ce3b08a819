// What vLLM and SGLang share: an OpenAI request in, ids out, and routes between text and ids.
import type { ChatRequest } from "../../chat/request.ts";
import type { JsonObject } from "../../jinja/json.ts";
import type { Task } from "../adapter.ts";
import type { EngineResult } from "../engine.ts";
import type { Endpoint } from "../http.ts";
import { withStringArguments } from "../../conversation/messages.ts";
import type { ServerSettings } from "../settings.ts";
import { askServer, idsIn, textIn, type Dialect } from "./server.ts";

interface Routes extends Pick<Dialect, "obstacle"> {
  readonly prefix: string;
  /** The key of the text in the answer of `/detokenize`. */
  readonly textKey: string;
  readonly prepare: (request: ChatRequest) => ChatRequest;
}

export async function askOpenAiServer(
  task: Task<ServerSettings>,
  endpoint: Endpoint,
  { prefix, textKey, prepare, obstacle }: Routes,
): Promise<EngineResult[]> {
  const { model } = task.settings;
  const encode = async (prompt: string): Promise<readonly number[]> =>
    idsIn(
      endpoint,
      await endpoint.require(`${prefix}/tokenize`, { model, prompt, add_special_tokens: false }),
      "tokens",
    );
  // A wrong route or model must not pass for a refusal of each case.
  await encode("a");

  return askServer(task, {
    obstacle(request) {
      const field = request.continue_final_message;
      return typeof field === "string" && field !== "content" ? "it can continue only content" : obstacle(request);
    },
    async render({ request }) {
      const reply = await endpoint.post(`${prefix}/tokenize`, bodyOf(prepare(request), model));
      if ("error" in reply) return reply;
      const ids = idsIn(endpoint, reply.body, "tokens");
      const decoded = await endpoint.require(`${prefix}/detokenize`, {
        model,
        tokens: ids,
        skip_special_tokens: false,
      });
      return { status: "rendered", ids, text: textIn(endpoint, decoded, textKey) };
    },
    encode,
  });
}

function bodyOf(request: ChatRequest, model: string | undefined): JsonObject {
  return {
    ...withStringArguments(request),
    model,
    add_generation_prompt: request.add_generation_prompt ?? false,
    continue_final_message: Boolean(request.continue_final_message),
  };
}
