import { defineRule } from "../../rule.ts";
import { withCase } from "../../example.ts";

export const textMissing = defineRule({
  check: "expect",
  id: "contains",
  severity: "high",
  since: 1,
  finds: "A prompt that lacks a text of its case's `contains`, or holds it another number of times.",
  why: "The case says that the application relies on it.",
  repair: "Correct the template, or what the case expects.",
  faulty: withCase("messages: [{ role: user, content: Hi }]\nexpect: { contains: Hello }\n"),
  sound: withCase("messages: [{ role: user, content: Hi }]\nexpect: { contains: Hi }\n"),
});
