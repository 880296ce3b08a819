// Edits to a request, shared by what we send to servers and by our account of what they do with it.
import { parseJson, stringifyJson } from "../chat/json.ts";
import type { ChatRequest } from "../chat/request.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../jinja/json.ts";

type Edit = (object: JsonObject) => JsonObject;

export function mapMessages(request: ChatRequest, edit: Edit): ChatRequest {
  return { ...request, messages: request.messages.map(edit) };
}

export function mapCalls(request: ChatRequest, edit: Edit): ChatRequest {
  return mapMessages(request, (message) => {
    const calls = message["tool_calls"];
    if (!isJsonArray(calls)) return message;
    return { ...message, tool_calls: calls.map((call) => (isJsonObject(call) ? edit(call) : call)) };
  });
}

function mapArguments(request: ChatRequest, edit: (args: Json | undefined) => Json | undefined): ChatRequest {
  return mapCalls(request, (call) => {
    const called = call["function"];
    return isJsonObject(called) ? { ...call, function: { ...called, arguments: edit(called["arguments"]) } } : call;
  });
}

/** As the OpenAI API has them. */
export function withStringArguments(request: ChatRequest): ChatRequest {
  return mapArguments(request, (args) => (isJsonObject(args) ? stringifyJson(args) : args));
}

export function withObjectArguments(request: ChatRequest): ChatRequest {
  return mapArguments(request, (args) => {
    if (typeof args !== "string") return args;
    try {
      return parseJson(args || "{}");
    } catch {
      return args;
    }
  });
}

export function isTextPart(part: Json): part is { type: "text"; text: string } {
  return isJsonObject(part) && part["type"] === "text" && typeof part["text"] === "string";
}

export function endsWithAssistant({ messages }: ChatRequest): boolean {
  return messages.at(-1)?.["role"] === "assistant";
}
