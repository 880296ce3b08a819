// What transformers 5.27.1 does to messages before a template sees them, and 5.17.0 does not.
import { orderedEntries, orderedObject, type JsonObject } from "../jinja/json.ts";
import type { ChatRequest } from "./request.ts";
import type { Locate } from "../jinja/trace.ts";

/** The first of these that a message has is its reasoning. */
export const REASONING_NAMES = ["reasoning_content", "thinking", "reasoning"];

const reasoningName = (message: JsonObject): string | undefined =>
  REASONING_NAMES.find((name) => message[name] != null);

/** Null keys are dropped, and reasoning also appears as `thinking` and as `reasoning_content`. */
export function withNewerMessages(request: ChatRequest): ChatRequest {
  const messages = request.messages.map((message) => {
    const entries = orderedEntries(message).filter(([, value]) => value !== null);
    const reasoning = message[reasoningName(message) ?? ""];
    if (reasoning == null) return orderedObject(entries);
    return orderedObject([...new Map([["thinking", reasoning], ...entries, ["reasoning_content", reasoning]])]);
  });
  return { ...request, messages };
}

/** Traces an alias to the field of `request` that it repeats. */
export function aliasLocator({ messages }: ChatRequest): Locate {
  return (path, key) => {
    const [list, index, field] = path;
    const message = list === "messages" && typeof index === "number" && !key ? messages[index] : undefined;
    const isAlias = message && typeof field === "string" && REASONING_NAMES.includes(field) && message[field] == null;
    return isAlias
      ? [{ start: 0, origin: { kind: "input", path: path.with(2, reasoningName(message) ?? field) } }]
      : [];
  };
}
