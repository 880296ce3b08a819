import { defineRule, RECORD_REPAIR } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";

export const textMismatch = defineRule({
  check: "golden",
  id: "text-mismatch",
  severity: "high",
  since: 1,
  finds: "A case whose prompt is not the recorded one.",
  why: "The model reads something that nobody approved.",
  repair: RECORD_REPAIR,
  faulty: { template: chatml({ start: "\n\n" }), recorded: SOUND },
  sound: SOUND,
});
