import { defineRule } from "../../rule.ts";
import { chatml, withCase } from "../../example.ts";

export const caseRefused = defineRule({
  check: "expect",
  id: "case-refused",
  severity: "high",
  since: 1,
  finds: "A case of your own that the template refuses or crashes on.",
  why: "The application sends such requests.",
  repair: "Correct the template or the case, or say in the case file that it expects a refusal.",
  faulty: withCase("messages: [{ role: system, content: Be brief }]\n", {
    template: chatml({ start: "{{ raise_exception('No system messages') if messages[0].role == 'system' }}" }),
  }),
  sound: withCase("messages: [{ role: system, content: Be brief }]\n"),
});
