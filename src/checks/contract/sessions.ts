import { stringifyJson } from "../../chat/json.ts";
import type { ChatRequest } from "../../chat/request.ts";

/** What the application changed, where it did more than append. */
export function editOf(before: ChatRequest, after: ChatRequest): string | undefined {
  const settings = (["tools", "documents", "chat_template_kwargs"] as const).find(
    (key) => stringifyJson(before[key] ?? null) !== stringifyJson(after[key] ?? null),
  );
  const kept = before.continue_final_message ? before.messages.slice(0, -1) : before.messages;
  const index = kept.findIndex((message, at) => stringifyJson(message) !== stringifyJson(after.messages[at] ?? null));
  return settings ?? (index === -1 ? undefined : `messages[${index}]`);
}

/** Requests that hold every message of a session, and every kind of ending. Tracing them all would be quadratic. */
export function fullestRequests(requests: readonly ChatRequest[]): ChatRequest[] {
  const endings = new Map(requests.map((request) => [request.messages.at(-1)?.["role"], request]));
  const lastOfEnding = new Set(endings.values());
  return requests.filter((request, index) => {
    const next = requests[index + 1];
    return !next || lastOfEnding.has(request) || editOf(request, next) !== undefined;
  });
}
