import { defineRule, RECORD_REPAIR } from "../../rule.ts";
import { withCase } from "../../example.ts";

export const caseChanged = defineRule({
  check: "golden",
  id: "case-changed",
  severity: "high",
  since: 1,
  finds: "A case whose request, with the config's variables, is not the recorded one.",
  why: "Its golden says nothing about the new request.",
  repair: RECORD_REPAIR,
  faulty: {
    ...withCase("messages: [{ role: user, content: Hello }]\n"),
    recorded: withCase("messages: [{ role: user, content: Hi }]\n"),
  },
  sound: withCase("messages: [{ role: user, content: Hi }]\n"),
});
