import { defineRule } from "../../rule.ts";
import { withCase } from "../../example.ts";

export const textPresent = defineRule({
  check: "expect",
  id: "excludes",
  severity: "high",
  since: 1,
  finds: "A prompt that holds a text of its case's `excludes`.",
  why: "The case says that the application relies on it.",
  repair: "Correct the template, or what the case expects.",
  faulty: withCase("messages: [{ role: user, content: Hi }]\nexpect: { excludes: Hi }\n"),
  sound: withCase("messages: [{ role: user, content: Hi }]\nexpect: { excludes: Hello }\n"),
});
