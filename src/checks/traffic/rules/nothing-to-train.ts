import { defineRule } from "../../rule.ts";
import { auditing, type TrafficSearch } from "../rule.ts";
import { assistant, user } from "../../../conversation/builders.ts";
import { isTrained } from "../../../conversation/messages.ts";
import type { JsonObject } from "../../../jinja/json.ts";
import { REASONING_WORD } from "../../../probe/renderer.ts";
import { callsOf, isBlank } from "../../../guards/history/entry.ts";

export const nothingToTrain = defineRule<TrafficSearch>({
  check: "contract",
  id: "nothing-to-train",
  severity: "high",
  since: 2,
  finds: "In an audit for training, a row with no reply to learn from, or with an empty one.",
  why: "The trainer drops the row, fails on it, or teaches the model to say nothing.",
  repair: "End each row with a reply that has text or a call and a `weight` other than 0, or remove it.",
  faulty: auditing([user("Hi")], { for: "training" }),
  sound: auditing([user("Hi"), assistant("Yes")], { for: "training" }),
  inRequest({ messages }, { training }) {
    if (!training) return undefined;
    const replies = messages.filter(isTrained);
    if (replies.some((reply) => (isBlank(reply) || onlyReasons(reply)) && callsOf(reply).length === 0))
      return { message: "a reply that is trained is empty" };
    if (replies.length > 0) return undefined;
    const hasReply = messages.some(({ role }) => role === "assistant");
    return { message: hasReply ? "every reply has the weight 0" : "the row has no reply to train on" };
  },
});

function onlyReasons({ content }: JsonObject): boolean {
  const tag = typeof content === "string" ? /^\s*<(\w+)>/.exec(content)?.[1] : undefined;
  if (typeof content !== "string" || tag === undefined || !REASONING_WORD.test(tag)) return false;
  return content.split(`</${tag}>`)[1]?.trim() === "";
}
