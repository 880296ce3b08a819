import type { ChatRequest } from "../../chat/request.ts";
import type { JsonObject } from "../../jinja/json.ts";
import type { Adapter } from "../adapter.ts";
import { Endpoint } from "../http.ts";
import { endsWithAssistant } from "../../conversation/messages.ts";
import {
  DROPS_EMPTY_TOOLS,
  EMPTIES_NULL_CONTENT,
  joinsTextParts,
  keepsMessageKeys,
  ofTools,
  PARSES_ARGUMENTS,
  type Rewrite,
} from "../rewrites.ts";
import type { ServerSettings } from "../settings.ts";
import { askOpenAiServer } from "./openai.ts";
import { versionAt } from "./server.ts";

function reordered({ description = null, name, parameters = null, strict = false }: JsonObject): JsonObject {
  return { description, name, parameters, strict };
}

const REWRITES: readonly Rewrite[] = [
  keepsMessageKeys(["role", "content", "reasoning_content", "name", "tool_call_id", "tool_calls"]),
  EMPTIES_NULL_CONTENT,
  joinsTextParts(" "),
  PARSES_ARGUMENTS,
  ofTools("reorders a tool's keys and adds strict", (tool) => ({ type: "function", function: reordered(tool) })),
  ofTools("adds defer_loading to a tool", (tool) => ({ type: "function", function: tool, defer_loading: null })),
  ofTools("unwraps each tool's function", (tool) => tool),
  DROPS_EMPTY_TOOLS,
];

function obstacle(request: ChatRequest): string | undefined {
  if (request.continue_final_message) return undefined;
  if (!request.add_generation_prompt) return "it always adds the generation prompt";
  return endsWithAssistant(request) ? "it turns a final assistant message into a user message" : undefined;
}

export const runSglang: Adapter<ServerSettings> = async (task) => {
  const endpoint = new Endpoint(task.settings);
  const routes = { prefix: "/v1", textKey: "text", obstacle, prepare: (request: ChatRequest) => request };
  const results = await askOpenAiServer(task, endpoint, routes);
  return { version: await versionAt(endpoint, "/get_server_info"), results, rewrites: REWRITES };
};
