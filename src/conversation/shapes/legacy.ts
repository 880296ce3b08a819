// OpenAI's function calling before `tools`.
import { isJsonObject, type JsonObject } from "../../jinja/json.ts";
import { listAt } from "../fields.ts";
import { callFrom, toolsFrom, withCallIds, without } from "./pieces.ts";

/** SDKs write these keys with null in today's requests. */
export function hasLegacyFunctions(row: JsonObject, messages: readonly JsonObject[]): boolean {
  return listAt(row["functions"]).length > 0 || messages.some((message) => isJsonObject(message["function_call"]));
}

export function fromLegacyFunctions(row: JsonObject, messages: readonly JsonObject[]): JsonObject {
  const converted = messages.map((message) => {
    const { function_call: call, ...rest } = message;
    if (!isJsonObject(call)) return message["role"] === "function" ? { ...message, role: "tool" } : message;
    const calls = [...listAt(rest["tool_calls"]), callFrom(undefined, call["name"], call["arguments"])];
    return { ...rest, content: rest["content"] ?? "", tool_calls: calls };
  });
  return {
    ...without(row, "functions", "function_call"),
    messages: withCallIds(converted),
    ...toolsFrom([...listAt(row["tools"]), ...listAt(row["functions"])]),
  };
}
