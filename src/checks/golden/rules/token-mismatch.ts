import { defineRule, RECORD_REPAIR } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";

export const tokenMismatch = defineRule({
  check: "golden",
  id: "token-mismatch",
  severity: "high",
  since: 1,
  finds: "A case whose ids are not the recorded ones.",
  why: "The model reads something that nobody approved, even if the text looks the same.",
  repair: RECORD_REPAIR,
  faulty: { template: chatml({ start: "{{ ' ' }}" }), recorded: SOUND },
  sound: SOUND,
});
