import { stringifyJson } from "../../chat/json.ts";
import { functionOf } from "../../conversation/messages.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { quote } from "../../jinja/visible.ts";
import { callsOf, isBlank, isInstruction, mediumOf, textOf, type Entry } from "./entry.ts";
import { HistoryError } from "./error.ts";

export const ROLES: readonly unknown[] = ["system", "developer", "user", "assistant", "tool"];
/** Fields of OpenAI's messages that hold a reply, and where a template looks for it. */
const UNREAD_FIELDS = { function_call: "tool_calls", refusal: "content", audio: "content" };

const shown = (value: Json | undefined): string => quote(typeof value === "string" ? value : stringifyJson(value));

/** Refuses what is wrong for any model. */
export function assertStructure(entries: readonly Entry[]): void {
  const first = entries.find((entry) => !isInstruction(entry));
  /** The ids of the latest assistant message's calls that have no result yet. */
  let unanswered: (Json | undefined)[] = [];
  for (const entry of entries) {
    const { message, index } = entry;
    const { role } = message;
    if (!ROLES.includes(role)) {
      const problem = role == null ? "it has no role" : `the role ${shown(role)} is unknown`;
      throw new HistoryError("unknown-role", index, `${problem}; use ${ROLES.join(", ")}`);
    }
    assertKnownForm(entry);
    const calls = checkedCalls(entry);
    if (role === "tool") {
      if (entry === first)
        throw new HistoryError("leading-result", index, "a tool result cannot open the conversation");
      if (isBlank(message)) throw new HistoryError("empty-result", index, "the tool result is empty");
      unanswered = unanswered.toSpliced(answeredCall(entry, unanswered), 1);
    } else if (!isInstruction(entry)) {
      unanswered = calls.map((call) => call["id"]);
    }
  }
}

/** The profile vouches for no other form, and templates tend to print nothing for one. */
function assertKnownForm({ message, index }: Entry): void {
  const refuse = (problem: string): never => {
    throw new HistoryError("unknown-form", index, problem);
  };
  const { content } = message;
  if (isJsonArray(content)) {
    const odd = content.findIndex((part) => !isJsonObject(part) || (textOf(part) ?? mediumOf(part)) === undefined);
    if (odd !== -1) refuse(`content[${odd}] is not a text, image, audio or video part`);
  } else if (content != null && typeof content !== "string") refuse('"content" must be text or a list of parts');
  for (const [field, place] of Object.entries(UNREAD_FIELDS)) {
    if (message[field]) refuse(`templates do not read ${quote(field)}; move it to ${quote(place)}`);
  }
}

function checkedCalls({ message, index }: Entry): JsonObject[] {
  const refuse = (problem: string): never => {
    throw new HistoryError("malformed-call", index, problem);
  };
  if (message["tool_calls"] != null && !isJsonArray(message["tool_calls"])) refuse('"tool_calls" must be a list');
  return callsOf(message).map((call, position) => {
    if (message["role"] !== "assistant") refuse("only an assistant message can make a tool call");
    return isJsonObject(call) && functionOf(call)["name"] ? call : refuse(`tool_calls[${position}] names no function`);
  });
}

/** Which of the calls' ids a result answers, or -1. Where either side has no id, results answer calls in order. */
export function answerTo({ tool_call_id: id }: JsonObject, unanswered: readonly (Json | undefined)[]): number {
  return unanswered.findIndex((each) => id == null || each == null || each === id);
}

function answeredCall({ message, index }: Entry, unanswered: readonly (Json | undefined)[]): number {
  const id = message["tool_call_id"];
  const position = answerTo(message, unanswered);
  if (position !== -1) return position;
  const call = id == null ? "call" : `call with the id ${shown(id)}`;
  throw new HistoryError("result-without-call", index, `no unanswered ${call} comes directly before this tool result`);
}
