import { defineRule, RECORD_REPAIR } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";

export const profileChanged = defineRule({
  check: "golden",
  id: "profile-changed",
  severity: "high",
  since: 1,
  finds: "A fact of the profile that is not the recorded one.",
  why: "Applications rely on what the model does with each kind of message.",
  repair: RECORD_REPAIR,
  faulty: {
    template: chatml({ start: "{{ raise_exception('No system messages') if messages[0].role == 'system' }}" }),
    recorded: SOUND,
  },
  sound: { template: chatml({ start: "{{ raise_exception('No system messages') if messages[0].role == 'system' }}" }) },
});
