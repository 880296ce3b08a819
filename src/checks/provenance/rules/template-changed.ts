import { chatml } from "../../example.ts";
import { defineRule, RECORD_REPAIR } from "../../rule.ts";

export const templateChanged = defineRule({
  check: "provenance",
  id: "template-changed",
  severity: "high",
  since: 1,
  finds: "A copy of a template is not the text that the lock pins.",
  why: "Any edit to a template can change every prompt, and a planted one may show in no case.",
  repair: RECORD_REPAIR,
  faulty: { template: chatml({ start: "Be brief.\n" }), recorded: {} },
  sound: { template: chatml({ start: "Be brief.\n" }) },
});
