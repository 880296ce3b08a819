import { defineRule } from "../../rule.ts";
import { withCase } from "../../example.ts";

export const wrongEnding = defineRule({
  check: "expect",
  id: "ends-with",
  severity: "high",
  since: 1,
  finds: "A prompt that does not end as its case's `ends_with` says.",
  why: "The case says that the application relies on it.",
  repair: "Correct the template, or what the case expects.",
  faulty: withCase('messages: [{ role: user, content: Hi }]\nexpect: { ends_with: "assistant\\n" }\n'),
  sound: withCase('messages: [{ role: user, content: Hi }]\nexpect: { ends_with: "<|im_end|>\\n" }\n'),
});
