import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { say, system, textPart, user } from "../builders.ts";
import {
  callFrom,
  contentFrom,
  isSilent,
  messageFrom,
  nothingSaid,
  objectsIn,
  resultText,
  textAt,
  toolsFrom,
  unreadable,
  without,
} from "./pieces.ts";

const STORED_INPUT = ["previous_response_id", "conversation", "prompt"];
const TEXT_PARTS: readonly unknown[] = ["input_text", "output_text", "text", "summary_text", "reasoning_text"];

/** OpenAI's Responses API. */
export function fromResponses(row: JsonObject): JsonObject {
  const stored = STORED_INPUT.find((key) => row[key] != null);
  if (stored) unreadable(`with "${stored}", a part of the input stays on the server; log the whole input`);
  const { instructions, input, tools, tool_choice: choice, reasoning } = row;
  const isNamed = isJsonObject(choice) && choice["name"] != null;
  return {
    ...without(row, "instructions", "input", "tools", "reasoning"),
    messages: [
      ...(instructions ? [system(textAt(instructions, '"instructions"'))] : []),
      ...(typeof input === "string" ? [user(input)] : messagesFrom(objectsIn(input, '"input"'))),
    ],
    ...toolsFrom(tools),
    ...(isNamed && { tool_choice: { type: "function", function: { name: choice["name"] } } }),
    ...(isJsonObject(reasoning) && reasoning["effort"] != null && { reasoning_effort: reasoning["effort"] }),
  };
}

/** Adjacent reasoning, text and calls are one turn. */
function messagesFrom(items: readonly JsonObject[]): JsonObject[] {
  const messages: JsonObject[] = [];
  let said = nothingSaid();
  const endTurn = (): void => {
    if (!isSilent(said)) messages.push(messageFrom("assistant", said));
    said = nothingSaid();
  };
  for (const item of items) {
    const { role, content, call_id: id, output } = item;
    const type = item["type"] ?? "message";
    if (type === "reasoning") {
      const written = partsFrom(content);
      const text = resultText(contentFrom(written.length > 0 ? written : partsFrom(item["summary"])));
      if (text !== "") said.reasoning.push(text);
    } else if (type === "function_call") said.calls.push(callFrom(id, item["name"], item["arguments"]));
    else if (type === "custom_tool_call") said.calls.push(callFrom(id, item["name"], { input: item["input"] }));
    else if (type === "message" && role === "assistant") said.parts.push(...partsFrom(content));
    else if (type === "message") {
      endTurn();
      messages.push(say(textAt(role, "an item's role"), contentFrom(partsFrom(content))));
    } else if (type === "function_call_output" || type === "custom_tool_call_output") {
      endTurn();
      const text = isJsonArray(output) ? contentFrom(partsFrom(output)) : resultText(output);
      messages.push({ role: "tool", tool_call_id: id, content: text });
    } else unreadable('"input" holds an item that is no message, reasoning, function call or result');
  }
  endTurn();
  return messages;
}

function partsFrom(content: Json | undefined): Json[] {
  if (typeof content === "string") return [textPart(content)];
  return objectsIn(content, '"content"').map((part) => {
    const { type } = part;
    if (TEXT_PARTS.includes(type) || type === "refusal")
      return textPart(textAt(part["text"] ?? part["refusal"], "a text part"));
    return type === "input_image" ? { type: "image_url", image_url: { url: part["image_url"] ?? "" } } : part;
  });
}
