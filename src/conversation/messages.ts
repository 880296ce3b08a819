// Questions about a request's messages, and edits that respell them.
import { parseJson, readJson, stringifyJson } from "../chat/json.ts";
import type { ChatRequest } from "../chat/request.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../jinja/json.ts";
import { textPart } from "./builders.ts";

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

export function mapArguments(request: ChatRequest, edit: (args: Json | undefined) => Json | undefined): ChatRequest {
  return mapCalls(request, (call) => {
    const called = call["function"];
    return isJsonObject(called) ? { ...call, function: { ...called, arguments: edit(called["arguments"]) } } : call;
  });
}

/** As the OpenAI API has them. */
export function withStringArguments(request: ChatRequest): ChatRequest {
  return mapArguments(request, (args) => (isJsonObject(args) ? stringifyJson(args) : args));
}

/** The object that arguments sent as JSON text stand for. Undefined for any other text. */
export function argumentsIn(text: string): JsonObject | undefined {
  return isJsonObject(readJson(text)) ? (parseJson(text) as JsonObject) : undefined;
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

/** Each string of content becomes one text part. */
export function withTextParts(request: ChatRequest): ChatRequest {
  return mapMessages(request, (message) => {
    const { content } = message;
    return typeof content === "string" ? { ...message, content: [textPart(content)] } : message;
  });
}

export function isTextPart(part: Json): part is { type: "text"; text: string } {
  return isJsonObject(part) && part["type"] === "text" && typeof part["text"] === "string";
}

export function endsWithAssistant({ messages }: ChatRequest): boolean {
  return messages.at(-1)?.["role"] === "assistant";
}

/** A reply that a trainer learns from: `weight: 0` leaves one out. */
export function isTrained({ role, weight }: JsonObject): boolean {
  return role === "assistant" && (weight == null || Number(weight) !== 0);
}

export function hasMedia({ messages }: ChatRequest): boolean {
  return messages.some(({ content }) => isJsonArray(content) && !content.every(isTextPart));
}

/** The members of a call or a tool, which some clients send without the `function` wrapper. */
export function functionOf(item: Json): JsonObject {
  if (!isJsonObject(item)) return {};
  return isJsonObject(item["function"]) ? item["function"] : item;
}

export function withVariables(request: ChatRequest, variables: JsonObject): ChatRequest {
  return { ...request, chat_template_kwargs: { ...request.chat_template_kwargs, ...variables } };
}

export function roleAt({ messages }: ChatRequest, index: number | undefined): string {
  const role = messages[index ?? -1]?.["role"];
  return typeof role === "string" ? role : "unknown";
}

const MEDIA_PART = /image|video|audio/;

/** A processor turns each such part's placeholder into many ids, by the size of the media. */
export function mediaCount({ messages }: ChatRequest): number {
  const parts = messages.flatMap(({ content }) => (isJsonArray(content) ? content : []));
  const kindOf = (part: JsonObject): string =>
    typeof part["type"] === "string" ? part["type"] : Object.keys(part).join();
  return parts.filter((part) => isJsonObject(part) && MEDIA_PART.test(kindOf(part))).length;
}
