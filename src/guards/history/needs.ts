import { functionOf } from "../../conversation/messages.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { isJsonArray, isJsonObject } from "../../jinja/json.ts";
import type { ProfileKey, ProfileValue } from "../../probe/profile/keys.ts";
import { callsOf, isBlank, isInstruction, mediumOf, piecesOf, type Entry } from "./entry.ts";

/** Something in a request, and the profile values under which it reaches the model. */
export interface Need {
  readonly what: string;
  readonly key: ProfileKey;
  readonly values: readonly string[];
  readonly index?: number;
}

/** The id that the profile's calls are probed with, and so the only kind known to work where ids are restricted. */
const SHORT_ID = /^[A-Za-z0-9]{9}$/;

function need<Key extends ProfileKey>(what: string, key: Key, ...values: (ProfileValue<Key> & string)[]): Need {
  return { what, key, values };
}

export function* needsOf(request: ChatRequest, entries: readonly Entry[]): Generator<Need> {
  const opening = entries.findIndex((entry) => !isInstruction(entry));
  const hasTools = Boolean(request.tools?.length);
  const lastReply = entries.findLastIndex(
    ({ message }) => message["role"] === "assistant" && callsOf(message).length === 0,
  );
  for (const [position, entry] of entries.entries()) {
    const late = opening !== -1 && position > opening;
    const needs = isInstruction(entry)
      ? instructionNeeds(entry, { position, late, hasTools })
      : turnNeeds(entry, late ? entries[position - 1] : undefined, position < lastReply);
    for (const each of [...needs, ...contentNeeds(entry)]) yield { ...each, index: entry.index };
  }
  const answer = entries.findIndex(({ message }) => message["role"] === "tool");
  const next = entries.slice(answer).find(({ message }) => message["role"] !== "tool");
  if (answer !== -1 && next) yield { ...need("a message after a tool result", "tool_loop", "kept"), index: next.index };
  const instructions = entries.find(isInstruction);
  if (instructions && entries.at(-1)?.message["role"] === "tool") {
    yield {
      ...need("the instructions while a tool result comes last", "system_in_tool_loop", "own-turn", "folded"),
      index: instructions.index,
    };
  }
  if (hasTools) yield need("the tool definitions", "tool_definitions", "kept");
  else yield need("a request without tools", "without_tools", "kept");
  yield* prefillNeeds(request.continue_final_message).map((each) => ({ ...each, index: request.messages.length - 1 }));
  if (request.documents?.length) yield need("the documents", "documents", "kept");
}

function prefillNeeds(field: ChatRequest["continue_final_message"]): Need[] {
  if (!field) return [];
  if (field === true || field === "content") return [need("a prefill", "prefill", "kept", "trimmed")];
  return [
    need(`a prefill of ${field}`, "reasoning_field", field),
    need("a prefill of reasoning", "reasoning_prefill", "open"),
  ];
}

function* instructionNeeds(
  { message }: Entry,
  at: { position: number; late: boolean; hasTools: boolean },
): Generator<Need> {
  const placed = ["own-turn", "folded"] as const;
  if (message["role"] === "developer") yield need("a developer message", "developer", ...placed);
  else if (at.hasTools) yield need("a system message beside tools", "system_with_tools", ...placed);
  else yield need("a system message", "system", ...placed);

  if (at.late) yield need("instructions after the first turn", "late_system", ...placed);
  else if (at.position > 0) yield need("a second message of instructions", "several_systems", ...placed);
}

function* turnNeeds({ message }: Entry, previous: Entry | undefined, answered: boolean): Generator<Need> {
  const { role } = message;
  if (role === "assistant" && !previous)
    yield need("an assistant message before any user's", "assistant_first", "kept");
  if (role === "user" && previous?.message["role"] === "user") {
    yield need("a second user message in a row", "consecutive_users", "kept");
  }
  if (role === "assistant") yield need("an assistant message", "multi_turn", "kept");
  // Some models were trained on results that are JSON-encoded once more.
  if (role === "tool") yield need("a tool result", "tool_results", "kept", "altered");

  const calls = callsOf(message);
  if (calls.length === 0 && message["tool_calls"] !== undefined) {
    yield need("a reply with an empty or null tool_calls", "empty_tool_calls", "same", "not-applicable");
  }
  if (calls.length === 0) return;
  yield need("a tool call", "tool_calls", "kept");
  if (calls.length > 1) yield need("a second call in one message", "parallel_calls", "kept");
  if (!isBlank(message))
    yield need("text beside a call", answered ? "earlier_text_with_calls" : "text_with_calls", "kept");
  if (message["content"] == null)
    yield need("a call with no content", "null_content", "same", "different", "not-applicable");
  for (const call of calls) {
    const id = isJsonObject(call) ? call["id"] : undefined;
    if (typeof id !== "string" || !SHORT_ID.test(id)) {
      yield need("a call whose id is not nine letters and digits", "call_ids", "any", "not-applicable");
    }
    yield typeof functionOf(call)["arguments"] === "string"
      ? need("arguments given as a JSON string", "tool_arguments", "both", "string")
      : need("arguments given as an object", "tool_arguments", "both", "object");
  }
}

function* contentNeeds({ message }: Entry): Generator<Need> {
  if (isBlank(message)) return;
  if (!isJsonArray(message["content"])) {
    yield need("content given as a string", "string_content", "kept", "altered");
    return;
  }
  for (const part of piecesOf(message)) {
    const medium = mediumOf(part);
    if (medium) yield need(`the ${medium} part`, medium, "kept");
    else if (message["role"] === "tool") yield need("a result given as parts", "result_parts", "kept", "altered");
    else yield need("content given as parts", message["role"] === "user" ? "text_parts" : "other_parts", "kept");
  }
}
