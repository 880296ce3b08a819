import { defineRule } from "../../rule.ts";
import { withCase } from "../../example.ts";

export const wrongLastIds = defineRule({
  check: "expect",
  id: "ids-end-with",
  severity: "high",
  since: 1,
  finds: "Ids that do not end as their case's `ids_end_with` says.",
  why: "The case says that the application relies on it.",
  repair: "Correct the template, or what the case expects.",
  faulty: withCase("messages: [{ role: user, content: Hi }]\nexpect: { ids_end_with: [0] }\n"),
  sound: withCase("messages: [{ role: user, content: Hi }]\nexpect: { ids_end_with: [10] }\n"),
});
