import { stringifyJson } from "../chat/json.ts";
import type { ChatRequest } from "../chat/request.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../jinja/json.ts";
import type { Endpoint } from "./http.ts";
import { withStringArguments } from "../conversation/messages.ts";

/** What an OpenAI-compatible endpoint made of one request. A refusal has only `error`. */
export interface Completion {
  readonly error?: string;
  readonly content: string;
  readonly reasoning: string;
  readonly calls: readonly { readonly name: string; readonly arguments: string }[];
  readonly finishReason: string;
}

const objectsIn = (list: Json | undefined): JsonObject[] => (isJsonArray(list) ? list.filter(isJsonObject) : []);

/** Text, also when a server gives it as parts or as a parsed value. */
function textOf(value: Json | undefined): string {
  if (isJsonArray(value))
    return objectsIn(value)
      .map((part) => textOf(part["text"]))
      .join("");
  return typeof value === "string" ? value : value == null ? "" : stringifyJson(value);
}

export async function servedModels(endpoint: Endpoint): Promise<string[]> {
  const reply = await endpoint.get("/v1/models");
  return "body" in reply ? objectsIn(reply.body["data"]).map(({ id }) => textOf(id)) : [];
}

export async function complete(endpoint: Endpoint, request: ChatRequest, settings: JsonObject): Promise<Completion> {
  const { messages, tools, documents, chat_template_kwargs } = withStringArguments(request);
  const body = { messages, tools, documents, chat_template_kwargs, ...settings };
  const reply = await endpoint.post("/v1/chat/completions", body);
  if ("error" in reply)
    return { error: `${reply.status}: ${reply.error}`, content: "", reasoning: "", calls: [], finishReason: "" };
  const [choice] = objectsIn(reply.body["choices"]);
  const message = choice?.["message"];
  if (!isJsonObject(message)) throw endpoint.failure("did not answer with a chat completion; check its url");
  const calls = objectsIn(objectsIn(message["tool_calls"]).map((call) => call["function"] ?? null));
  return {
    content: textOf(message["content"]),
    reasoning: textOf(message["reasoning_content"] ?? message["reasoning"]),
    calls: calls.map((call) => ({ name: textOf(call["name"]), arguments: textOf(call["arguments"]) })),
    finishReason: textOf(choice?.["finish_reason"]) || "none",
  };
}
