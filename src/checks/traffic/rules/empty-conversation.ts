import { defineRule } from "../../rule.ts";
import { auditing, type TrafficSearch } from "../rule.ts";
import { REASONING_FIELDS, user } from "../../../conversation/builders.ts";
import type { JsonObject } from "../../../jinja/json.ts";
import { callsOf, isBlank, isInstruction } from "../../../guards/history/entry.ts";

export const emptyConversation = defineRule<TrafficSearch>({
  check: "contract",
  id: "empty-conversation",
  severity: "high",
  since: 2,
  finds: "In an audit, a row in which nothing is asked, or a message whose text is under another key.",
  why: "The model gets a prompt with nothing to answer.",
  repair: "Give each message its text under `content`, or remove these rows.",
  faulty: auditing([user("")]),
  sound: auditing([user("Hi")]),
  inRequest({ messages }) {
    const isSilent = (message: JsonObject): boolean => isBlank(message) && callsOf(message).length === 0;
    if (messages.every((message, index) => isInstruction({ message, index }) || isSilent(message)))
      return { message: "the conversation is empty" };
    const index = messages.findIndex((message) => lacksContent(message) && isSilent(message));
    if (index !== -1) {
      const detail = `messages[${index}] has the keys ${Object.keys(messages[index] ?? {}).join(", ")}`;
      return { message: 'a message has no "content"', detail };
    }
    const isAsked = messages.some((message) => message["role"] !== "assistant" && !isSilent(message));
    return isAsked ? undefined : { message: "only the assistant says anything" };
  },
});

/** A model or a tool may well give null. */
function lacksContent(message: JsonObject): boolean {
  const { role, content } = message;
  if (role !== "assistant" && role !== "tool") return content == null;
  return content === undefined && ![...REASONING_FIELDS, "function_call", "refusal"].some((key) => message[key]);
}
