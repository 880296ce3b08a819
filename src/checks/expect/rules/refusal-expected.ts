import { defineRule } from "../../rule.ts";
import { chatml, withCase } from "../../example.ts";

export const refusalExpected = defineRule({
  check: "expect",
  id: "refusal-expected",
  severity: "high",
  since: 1,
  finds: "A case that expects a refusal, and is rendered.",
  why: "A request that should fail loudly reaches the model.",
  repair: "Correct the template, or what the case expects.",
  faulty: withCase("messages: [{ role: system, content: Be brief }]\nexpect: refusal\n"),
  sound: withCase("messages: [{ role: system, content: Be brief }]\nexpect: refusal\n", {
    template: chatml({ start: "{{ raise_exception('No system messages') if messages[0].role == 'system' }}" }),
  }),
});
