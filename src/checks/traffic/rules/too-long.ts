import { defineRule } from "../../rule.ts";
import { auditing, type TrafficSearch } from "../rule.ts";
import { user } from "../../../conversation/builders.ts";

export const tooLong = defineRule<TrafficSearch>({
  check: "contract",
  id: "too-long",
  severity: "high",
  since: 2,
  finds: "In an audit, a row with more tokens than `--max-tokens`.",
  why: "A server refuses it, and a trainer cuts or drops it.",
  repair: "Shorten or split these rows, or raise the limit.",
  faulty: auditing([user("Hi")], { maxTokens: 3 }),
  sound: auditing([user("Hi")], { maxTokens: 300 }),
});
