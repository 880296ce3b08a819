import { ChatgateError } from "../../chat/errors.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { isJsonObject, type JsonObject } from "../../jinja/json.ts";
import type { Adapter } from "../adapter.ts";
import { Endpoint } from "../http.ts";
import { endsWithAssistant, withObjectArguments } from "../../conversation/messages.ts";
import { EMPTIES_NULL_CONTENT, mergesMessages, READS_JSON_AS_JAVASCRIPT, type Rewrite } from "../rewrites.ts";
import type { ServerSettings } from "../settings.ts";
import { askServer, textIn, versionAt } from "./server.ts";

const REWRITES: readonly Rewrite[] = [
  EMPTIES_NULL_CONTENT,
  mergesMessages("merges messages of one role", "\n\n", (a, b) => a["role"] === b["role"] && a["role"] !== "tool"),
  { ...READS_JSON_AS_JAVASCRIPT, does: "writes 1.0 as 1" },
];

export const runOllama: Adapter<ServerSettings> = async (task) => {
  const { name, model } = task.settings;
  if (model === undefined) throw new ChatgateError(`${name} needs "model", the name that \`ollama list\` shows`);
  const endpoint = new Endpoint(task.settings);
  const { model_info: info } = await endpoint.require("/api/show", { model });
  // Its tokenizer adds BOS, so its templates leave it out.
  const addsBos = isJsonObject(info) && info["tokenizer.ggml.add_bos_token"] === true;
  const bos = (addsBos && task.model.files.specialTokens["bos_token"]) || "";

  const results = await askServer(task, {
    obstacle,
    async render({ request }) {
      const reply = await endpoint.post("/api/chat", bodyOf(request, model));
      if ("error" in reply) return reply;
      const debug = reply.body["_debug_info"];
      return {
        status: "rendered",
        text: bos + textIn(endpoint, isJsonObject(debug) ? debug : {}, "rendered_template"),
      };
    },
  });
  return { version: await versionAt(endpoint, "/api/version"), results, rewrites: REWRITES };
};

function obstacle(request: ChatRequest): string | undefined {
  if (request.messages.some(({ content }) => typeof (content ?? "") !== "string"))
    return "it takes content only as text";
  const { enable_thinking: _enabled, thinking: _thinking, ...others } = request.chat_template_kwargs ?? {};
  if (Object.keys(others).length > 0) return "it takes no template variables, only a switch for thinking";
  const field = request.continue_final_message;
  if (typeof field === "string" && field !== "content") return "it can continue only content";
  const isExpressed = endsWithAssistant(request) ? field : request.add_generation_prompt;
  return isExpressed
    ? undefined
    : "it continues a final assistant message, and adds the generation prompt to any other";
}

function bodyOf(request: ChatRequest, model: string): JsonObject {
  const { messages, tools, chat_template_kwargs: variables } = withObjectArguments(request);
  return {
    model,
    messages: messages.map((message) => ({
      ...message,
      thinking: message["thinking"] ?? message["reasoning_content"] ?? message["reasoning"],
      tool_name: message["name"],
    })),
    tools,
    think: variables?.["enable_thinking"] ?? variables?.["thinking"],
    stream: false,
    truncate: false,
    _debug_render_only: true,
    // A release that does not know the switch above would generate.
    options: { num_predict: 1 },
  };
}
