import type { ChatRequest } from "../../chat/request.ts";
import type { Adapter } from "../adapter.ts";
import { Endpoint } from "../http.ts";
import { endsWithAssistant } from "../../conversation/messages.ts";
import type { ServerSettings } from "../settings.ts";
import { askServer, isOwnServer, versionAt } from "./server.ts";
import { openAiBody, OpenAiServer, prefillObstacle } from "./openai.ts";
import { SERVER_REWRITES } from "./rewrites.ts";

function obstacle(request: ChatRequest): string | undefined {
  if (request.continue_final_message) return undefined;
  if (!request.add_generation_prompt) return "it always adds the generation prompt";
  return endsWithAssistant(request) ? "it turns a final assistant message into a user message" : undefined;
}

export const runSglang: Adapter<ServerSettings> = async (task) => {
  const endpoint = new Endpoint(task.settings);
  const server = new OpenAiServer(endpoint, task.settings.model, { prefix: "/v1", textKey: "text" });
  await server.assertAnswers();
  const isBody = isOwnServer(task);
  const results = await askServer(task, {
    obstacle: (request) => (isBody ? undefined : (prefillObstacle(request) ?? obstacle(request))),
    render: ({ request }) => server.render(server.tokenizing, isBody ? request : openAiBody(request)),
    encode: (text) => server.encode(text),
  });
  return { version: await versionAt(endpoint, "/get_server_info"), results, rewrites: SERVER_REWRITES };
};
