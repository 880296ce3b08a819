import { defineRule } from "../../rule.ts";
import { auditing, type TrafficSearch } from "../rule.ts";
import { user } from "../../../conversation/builders.ts";

export const unreadableRow = defineRule<TrafficSearch>({
  check: "contract",
  id: "unreadable",
  severity: "high",
  since: 2,
  finds: "In an audit, a row that is damaged or has no known shape.",
  why: "Nothing is known of what it does to the model.",
  repair: "Correct or remove these rows.",
  faulty: auditing({ text: "Hi" }),
  sound: auditing([user("Hi")]),
});
