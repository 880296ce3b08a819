// Shapes in which text, reasoning, calls and results are all parts of a message.
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { system, textPart } from "../builders.ts";
import { listAt } from "../fields.ts";
import {
  callFrom,
  decoded,
  isSilent,
  messageFrom,
  nothingSaid,
  objectsIn,
  resultText,
  textAt,
  toolsFrom,
  withCallIds,
  without,
} from "./pieces.ts";
import { callsIn } from "./sharegpt.ts";

export const TELEMETRY_INPUT = "gen_ai.input.messages";

/** The attributes of an OpenTelemetry span. Its outputs are not a part of the request. */
export function fromTelemetry(attributes: JsonObject): JsonObject {
  const given = attributes["gen_ai.system_instructions"];
  const instructions =
    typeof given === "string" && !/^\s*\[\s*[{\]]/.test(given)
      ? [system(given)]
      : messagesFrom("system", objectsIn(given, "gen_ai.system_instructions"), "content");
  const messages = objectsIn(attributes[TELEMETRY_INPUT], TELEMETRY_INPUT).flatMap((message) =>
    message["parts"] == null
      ? [message]
      : messagesFrom(message["role"], objectsIn(message["parts"], '"parts"'), "content"),
  );
  return {
    ...attributes,
    messages: withCallIds([...instructions.filter(({ content }) => content !== ""), ...messages]),
    ...toolsFrom(attributes["gen_ai.tool.definitions"]),
  };
}

export function isLlamaFactory(messages: readonly JsonObject[]): boolean {
  const hasValue = (part: Json): boolean => isJsonObject(part) && part["type"] != null && part["value"] != null;
  return messages.some(({ content, loss_weight: weight }) => weight != null || listAt(content).some(hasValue));
}

export function fromLlamaFactory(row: JsonObject, messages: readonly JsonObject[]): JsonObject {
  const converted = messages.flatMap(({ loss_weight: weight, ...given }) => {
    const { role, content } = given;
    const rest = { ...given, ...(role === "assistant" && weight != null && Number(weight) === 0 && { weight: 0 }) };
    if (!isJsonArray(content)) return [rest];
    return messagesFrom(role, objectsIn(content, '"content"'), "value").map((message) => ({ ...rest, ...message }));
  });
  return { ...without(row, "tools"), messages: withCallIds(converted), ...toolsFrom(row["tools"]) };
}

/** `key` is where a part keeps its text. */
function messagesFrom(role: Json | undefined, parts: readonly JsonObject[], key: string): JsonObject[] {
  const results: JsonObject[] = [];
  const said = nothingSaid();
  for (const part of parts) {
    const { type, id, [key]: value } = part;
    if (type === "text") said.parts.push(textPart(textAt(value ?? part["text"], "a text part")));
    else if (type === "reasoning") said.reasoning.push(textAt(value, "a reasoning part"));
    else if (type === "tool_call" && value != null) said.calls.push(...callsIn(decoded(value, "a call")));
    else if (type === "tool_call") said.calls.push(callFrom(id, part["name"], part["arguments"]));
    else if (type === "tool_call_response") {
      const content = resultText(part["response"] ?? part["result"]);
      results.push({ role: "tool", ...(id != null && { tool_call_id: id }), content });
    } else said.parts.push(part);
  }
  return isSilent(said) && results.length > 0 ? results : [...results, messageFrom(role, said)];
}
