import { defineRule } from "../../rule.ts";
import { auditing, type TrafficSearch } from "../rule.ts";
import { assistant, user } from "../../../conversation/builders.ts";

export const replyCut = defineRule<TrafficSearch>({
  check: "contract",
  id: "reply-cut",
  severity: "high",
  since: 2,
  finds: "In an audit for training, a trained reply that ends past `--max-tokens`.",
  why: "The model learns a part of the reply, and never its stop token.",
  repair: "Shorten or drop these rows, or raise the limit.",
  faulty: auditing([user("Hi"), assistant("Yes. ".repeat(20))], { for: "training", maxTokens: 50 }),
  sound: auditing([user("Hi"), assistant("Yes.")], { for: "training", maxTokens: 50 }),
});
