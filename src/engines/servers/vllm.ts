import { askServer, isOwnServer, versionAt, type Refusal } from "./server.ts";
import type { Adapter } from "../adapter.ts";
import { Endpoint } from "../http.ts";
import type { ServerSettings } from "../settings.ts";
import { openAiBody, OpenAiServer, prefillObstacle, type IdRoute } from "./openai.ts";
import { user } from "../../conversation/builders.ts";
import { TOOL } from "../../conversation/samples.ts";
import type { Rendered } from "../engine.ts";
import { BOTH_REASONING_FIELDS, SERVER_REWRITES } from "./rewrites.ts";
import { isDeepStrictEqual } from "node:util";

const CHAT: IdRoute = { path: "/v1/chat/completions/render", idsKey: "token_ids" };
const CHAT_OFF = "its chat route gives no prompts unless it is started with --enable-scale-out";
/** They ask about the reply, which rendering has none of. */
const NO_REPLY = {
  stream: undefined,
  stream_options: undefined,
  max_tokens: undefined,
  max_completion_tokens: undefined,
};

const idsOf = (answer: Rendered | Refusal): unknown => ("ids" in answer ? answer.ids : undefined);

export const runVllm: Adapter<ServerSettings> = async (task) => {
  const endpoint = new Endpoint(task.settings);
  const { model } = task.settings;
  const server = new OpenAiServer(endpoint, model, { prefix: "", textKey: "prompt" });
  await server.assertAnswers();
  const greeting = { model, messages: [user("Hi")] };
  const chats = await endpoint.offers(CHAT.path, greeting);
  // With no tool parser it refuses tools unless they cannot be called, which leaves them in the prompt.
  const choice = chats &&
    "error" in (await endpoint.post(CHAT.path, { ...greeting, tools: [TOOL] })) && { tool_choice: "none" };
  const isBody = isOwnServer(task);
  const moved: string[] = [];

  const results = await askServer(task, {
    obstacle(request) {
      const isOfChat = request["reasoning_effort"] != null || request.tools?.length === 0;
      return (isBody ? undefined : prefillObstacle(request)) ?? (isBody && isOfChat && !chats ? CHAT_OFF : undefined);
    },
    async render({ name, request, now }) {
      const body = isBody ? { ...request, ...NO_REPLY } : openAiBody(BOTH_REASONING_FIELDS.apply(request, now));
      if (!chats) return server.render(server.tokenizing, body);
      const answer = await server.render(CHAT, { ...body, ...choice });
      // A lock of the first edition was recorded against /tokenize.
      if (!isBody && !isDeepStrictEqual(idsOf(answer), idsOf(await server.render(server.tokenizing, body))))
        moved.push(name);
      return answer;
    },
    encode: (text) => server.encode(text),
  });
  const version = await versionAt(endpoint, "/version");
  return {
    version,
    results,
    moved,
    rewrites: SERVER_REWRITES,
    ...(!chats && { limit: `it was asked through /tokenize, whose prompts can differ from a chat's: ${CHAT_OFF}` }),
  };
};
