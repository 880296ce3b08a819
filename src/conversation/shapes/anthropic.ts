import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { system, textPart } from "../builders.ts";
import { listAt } from "../fields.ts";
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
  without,
} from "./pieces.ts";

const OWN_BLOCKS: readonly unknown[] = ["tool_use", "server_tool_use", "tool_result", "redacted_thinking"];
const OWN_ENDPOINT = /(?:\/v1\/|^anthropic_)messages\b/;
const TOOL_CHOICES: Readonly<Record<string, string>> = { auto: "auto", any: "required", none: "none" };

/** A request of plain text has none of these marks, and means the same as OpenAI's. */
export function isAnthropic(row: JsonObject, messages: readonly JsonObject[]): boolean {
  const { system: instructions, url, call_type: call, max_tokens: limit } = row;
  const [first] = messages;
  // Other vendors have a `thinking` part too, with no signature.
  const isOwn = (block: Json): boolean =>
    isJsonObject(block) &&
    (OWN_BLOCKS.includes(block["type"]) ||
      isJsonObject(block["source"]) ||
      (block["type"] === "thinking" &&
        (block["signature"] != null || (limit != null && typeof block["thinking"] === "string"))));
  return (
    // A data set may repeat its system message in a column.
    (Boolean(instructions) && !(first?.["role"] === "system" && first["content"] === instructions)) ||
    row["anthropic_version"] != null ||
    [url, call].some((name) => typeof name === "string" && OWN_ENDPOINT.test(name)) ||
    listAt(row["tools"]).some((tool) => isJsonObject(tool) && tool["input_schema"] != null) ||
    messages.some(({ content }) => isJsonArray(content) && content.some(isOwn))
  );
}

export function fromAnthropic(row: JsonObject, messages: readonly JsonObject[]): JsonObject {
  const { system: given, tools, tool_choice: choice } = row;
  const instructions = isJsonArray(given) ? contentFrom(given.map(partFrom), "") : textAt(given ?? "", '"system"');
  return {
    ...without(row, "system", "tools", "tool_choice", "thinking"),
    messages: [...(instructions === "" ? [] : [system(instructions)]), ...messages.flatMap(messagesFrom)],
    ...toolsFrom(tools),
    ...(choice != null && { tool_choice: choiceFrom(choice) }),
  };
}

function choiceFrom(choice: Json): Json {
  if (!isJsonObject(choice) || typeof choice["type"] !== "string") return choice;
  if (choice["type"] === "tool") return { type: "function", function: { name: choice["name"] } };
  return TOOL_CHOICES[choice["type"]] ?? choice;
}

/** One turn may hold results and text, which become messages of their own. */
function messagesFrom(message: JsonObject): JsonObject[] {
  const { role, content } = message;
  if (!isJsonArray(content)) return [message];
  const messages: JsonObject[] = [];
  let said = nothingSaid();
  for (const block of objectsIn(content, '"content"')) {
    const { type } = block;
    if (type === "tool_use" || type === "server_tool_use")
      said.calls.push(callFrom(block["id"], block["name"], block["input"]));
    else if (type === "thinking") said.reasoning.push(textAt(block["thinking"], "a thinking block"));
    else if (block["tool_use_id"] != null || type === "tool_result") {
      // The result of a tool that the provider ran lies inside the assistant's turn.
      if (role === "assistant" && !isSilent(said)) {
        messages.push(messageFrom(role, said));
        said = nothingSaid();
      }
      const result = block["content"];
      const text =
        type === "tool_result" && isJsonArray(result) ? contentFrom(result.map(partFrom)) : resultText(result);
      messages.push({ role: "tool", tool_call_id: block["tool_use_id"], content: text });
    } else if (type !== "redacted_thinking") said.parts.push(partFrom(block));
  }
  return isSilent(said) && messages.length > 0 ? messages : [...messages, { ...message, ...messageFrom(role, said) }];
}

/** A block of another kind stays, so that its loss is noticed. */
function partFrom(block: Json): Json {
  if (!isJsonObject(block)) return block;
  const { type, source } = block;
  if (type === "text") return textPart(textAt(block["text"], "a text block"));
  if (type !== "image" || !isJsonObject(source)) return block;
  const url = source["url"] ?? `data:${resultText(source["media_type"])};base64,${resultText(source["data"])}`;
  return { type: "image_url", image_url: { url } };
}
