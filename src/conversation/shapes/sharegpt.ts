import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { system, textPart } from "../builders.ts";
import { functionOf } from "../messages.ts";
import { callFrom, decoded, messageFrom, textAt, toolsFrom, unreadable, withCallIds, without } from "./pieces.ts";

const ROLES: ReadonlyMap<unknown, string> = new Map([
  ["human", "user"],
  ["gpt", "assistant"],
  ["chatgpt", "assistant"],
  ["observation", "tool"],
  ["function_response", "tool"],
]);

export const isShareGptTurn = (turn: JsonObject): boolean => turn["from"] != null && turn["role"] == null;

export function fromShareGpt(row: JsonObject, turns: readonly JsonObject[]): JsonObject {
  const messages = turns.map(messageOf);
  const opening =
    row["system"] && messages[0]?.["role"] !== "system" ? [system(textAt(row["system"], '"system"'))] : [];
  return {
    ...without(row, "system", "tools"),
    messages: withCallIds([...opening, ...messages]),
    ...toolsFrom(row["tools"]),
  };
}

/** A role that is not ShareGPT's stays as it is, for the rules to judge. */
function messageOf(turn: JsonObject): JsonObject {
  const { from = turn["role"], value = turn["content"], ...rest } = turn;
  if (from === "function_call") return { ...rest, ...callingMessage(textAt(value, "a function_call turn")) };
  return { ...rest, role: ROLES.get(from) ?? from, content: value };
}

/** The JSON may have reasoning before it, and call tags around it. */
function callingMessage(written: string): JsonObject {
  const [, thought, rest = ""] = /^\s*(?:<think>(.*?)<\/think>)?(.*)$/s.exec(written) ?? [];
  const pieces = /^\s*[[{]/.test(rest) ? ["", rest] : rest.split(/<tool_call>(.*?)<\/tool_call>/s);
  const calls = pieces.filter((_, index) => index % 2 === 1).flatMap((text) => callsIn(decoded(text, "a call")));
  if (calls.length === 0) unreadable("a function_call turn holds no call as JSON");
  const texts = pieces.filter((text, index) => index % 2 === 0 && text.trim() !== "");
  const parts = texts.map((text) => textPart(text.trim()));
  return messageFrom("assistant", { parts, reasoning: thought?.trim() ? [thought.trim()] : [], calls });
}

/** One call, or a list of them. */
export function callsIn(value: Json | undefined): JsonObject[] {
  return (isJsonArray(value) ? value : [value]).map((call) => {
    if (!isJsonObject(call)) return unreadable('a call must be JSON with "name" and "arguments"');
    const { name, parameters, arguments: values = parameters } = functionOf(call);
    return callFrom(call["id"], name, values);
  });
}
