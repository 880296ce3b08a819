import { defineRule, RECORD_REPAIR } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";

export const refusalChanged = defineRule({
  check: "golden",
  id: "refusal-changed",
  severity: "high",
  since: 1,
  finds: "A case that was rendered and is now refused, the reverse, or one refused in other words.",
  why: "Requests that worked now fail, or a guard has gone.",
  repair: RECORD_REPAIR,
  faulty: {
    template: chatml({ start: "{{ raise_exception('No system messages') if messages[0].role == 'system' }}" }),
    recorded: SOUND,
  },
  sound: { template: chatml({ start: "{{ raise_exception('No system messages') if messages[0].role == 'system' }}" }) },
});
