// What the converters share: reading loosely typed rows, and writing messages as templates take them.
import { ChatgateError } from "../../chat/errors.ts";
import { parseJson, stringifyJson } from "../../chat/json.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { callId, toolCall } from "../builders.ts";
import { listAt } from "../fields.ts";
import { argumentsIn, functionOf, isTextPart } from "../messages.ts";

/** A cause never quotes the row, which may be private. */
export function unreadable(cause: string): never {
  throw new ChatgateError(cause);
}

/** A column may hold its list or object as JSON text. */
export function decoded(value: Json | undefined, name: string): Json | undefined {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return parseJson(value);
  } catch {
    return unreadable(`${name} holds JSON text that is cut short or invalid`);
  }
}

export function objectsIn(value: Json | undefined, name: string): JsonObject[] {
  const list = value === "" ? [] : (decoded(value, name) ?? []);
  if (!isJsonArray(list)) return unreadable(`${name} must be a list`);
  return list.map((item) => {
    const object = decoded(item, name);
    return isJsonObject(object) ? object : unreadable(`each item of ${name} must be an object`);
  });
}

export function textAt(value: Json | undefined, name: string): string {
  return typeof value === "string" ? value : unreadable(`${name} must be text`);
}

/** Servers join text parts for a template. Beside media they stay parts. */
export function contentFrom(parts: readonly Json[], separator = "\n"): Json {
  return parts.every(isTextPart) ? parts.map(({ text }) => text).join(separator) : parts;
}

export const resultText = (value: Json | undefined): string =>
  typeof value === "string" ? value : value == null ? "" : stringifyJson(value);

/** Text that is no object stays text, as the model wrote it. */
export function callFrom(id: Json | undefined, name: Json | undefined, values: Json | undefined): JsonObject {
  const given = typeof values === "string" ? (argumentsIn(values || "{}") ?? values) : (values ?? {});
  return toolCall(typeof id === "string" ? id : "", textAt(name, "a call's name"), given);
}

export interface Said {
  readonly parts: Json[];
  readonly reasoning: string[];
  readonly calls: JsonObject[];
}

export const nothingSaid = (): Said => ({ parts: [], reasoning: [], calls: [] });
export const isSilent = ({ parts, reasoning, calls }: Said): boolean =>
  parts.length + reasoning.length + calls.length === 0;

export function messageFrom(role: Json | undefined, { parts, reasoning, calls }: Said): JsonObject {
  return {
    role,
    content: contentFrom(parts),
    ...(reasoning.length > 0 && { reasoning_content: reasoning.join("\n") }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

/** For shapes that have no ids, which some templates need: results answer the calls before them in order. */
export function withCallIds(messages: readonly JsonObject[]): JsonObject[] {
  let count = 0;
  let open: JsonObject[] = [];
  return messages.map((message, index) => {
    if (message["role"] === "tool") {
      const call = message["tool_call_id"] == null ? open.shift() : undefined;
      return call ? { name: functionOf(call)["name"], ...message, tool_call_id: call["id"] } : message;
    }
    const calls = listAt(message["tool_calls"])
      .filter(isJsonObject)
      .map((call) => (call["id"] ? call : { ...call, id: callId(++count) }));
    // Parallel calls may be written as turns of their own.
    open = [...(messages[index - 1]?.["role"] === "assistant" ? open : []), ...calls];
    return calls.length > 0 ? { ...message, tool_calls: calls } : message;
  });
}

/** In OpenAI's wrapper. A tool that the provider runs itself has no name, and no template could offer it. */
export function toolsFrom(value: Json | undefined): { tools?: JsonObject[] } {
  const tools = objectsIn(value, '"tools"').flatMap((tool) => {
    if (isJsonObject(tool["function"])) return [tool];
    const { name, description, input_schema: schema, parameters = schema } = tool;
    if (name == null && tool["type"] != null && tool["type"] !== "function") return [];
    const described = { ...(description != null && { description }), ...(parameters != null && { parameters }) };
    return [{ type: "function", function: { name: textAt(name, "a tool's name"), ...described } }];
  });
  return tools.length > 0 ? { tools } : {};
}

export function without(row: JsonObject, ...keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(row).filter(([key]) => !keys.includes(key)));
}
