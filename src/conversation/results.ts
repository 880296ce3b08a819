// Which call each result answers.
import type { ChatRequest } from "../chat/request.ts";
import { isJsonObject, type JsonObject } from "../jinja/json.ts";
import { listAt } from "./fields.ts";

export interface Answered {
  readonly call: JsonObject;
  /** The index of the call's message, and its place among that message's calls. */
  readonly message: number;
  readonly position: number;
}

/** The nearest earlier call with the result's id, since logs reuse ids. */
export function answeredCall({ messages }: ChatRequest, index: number): Answered | undefined {
  const id = messages[index]?.["tool_call_id"];
  for (let message = index - 1; message >= 0 && id != null; message--) {
    for (const [position, call] of listAt(messages[message]?.["tool_calls"]).entries())
      if (isJsonObject(call) && call["id"] === id) return { call, message, position };
  }
  return undefined;
}

/** Two results of one run, of which the one that came second answers the earlier call. */
export function areSwapped(request: ChatRequest, first: number, second: number): boolean {
  if (first >= second || request.messages.slice(first, second + 1).some(({ role }) => role !== "tool")) return false;
  const [one, other] = [answeredCall(request, first), answeredCall(request, second)];
  return !!one && !!other && (one.message - other.message || one.position - other.position) > 0;
}
