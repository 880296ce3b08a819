import type { ChatRequest } from "../../chat/request.ts";
import { sameJson, Threads } from "../../conversation/threads.ts";

/** A log of requests, in which conversations may be interleaved. */
export interface Session {
  readonly file: string;
  readonly requests: readonly ChatRequest[];
  /** Why each of its other rows cannot be read. */
  readonly unreadable?: readonly string[];
}

/** What the application changed, where it did more than append. */
export function editOf(before: ChatRequest, after: ChatRequest): string | undefined {
  const settings = (["tools", "documents", "chat_template_kwargs"] as const).find(
    (key) => !sameJson(before[key] ?? null, after[key] ?? null),
  );
  const kept = before.continue_final_message ? before.messages.slice(0, -1) : before.messages;
  const index = kept.findIndex((message, at) => !sameJson(message, after.messages[at]));
  return settings ?? (index === -1 ? undefined : `messages[${index}]`);
}

/** For each request of a log, the index of the one that it continues. */
export function predecessorsOf(requests: readonly ChatRequest[]): (number | undefined)[] {
  const threads = new Threads<number>();
  const found: (number | undefined)[] = [];
  for (const [index, request] of requests.entries()) {
    threads.follow(request, (earlier) => {
      found.push(earlier);
      return { item: index, size: 0 };
    });
  }
  // One turn more than a request that nothing continues: the application rewrote all that the two had in common.
  const continued = new Set(found);
  return found.map((earlier, index) => {
    const [before, after] = [requests[index - 1]?.messages ?? [], requests[index]?.messages ?? []];
    const isNextTurn = after.length === before.length + 2 && after[before.length]?.["role"] === "assistant";
    return earlier ?? (index > 0 && isNextTurn && !continued.has(index - 1) ? index - 1 : undefined);
  });
}

/** Requests that hold every message of a log, and every kind of ending. Tracing them all would be quadratic. */
export function fullestRequests(requests: readonly ChatRequest[]): ChatRequest[] {
  const endings = new Map(requests.map((request) => [request.messages.at(-1)?.["role"], request]));
  const lastOfEnding = new Set(endings.values());
  const successors = new Map(predecessorsOf(requests).map((earlier, index) => [earlier, requests[index]]));
  return requests.filter((request, index) => {
    const next = successors.get(index);
    return !next || lastOfEnding.has(request) || editOf(request, next) !== undefined;
  });
}
