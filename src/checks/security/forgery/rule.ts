import { defineRule } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";

export const forgeable = defineRule({
  check: "security",
  id: "forged-tokens",
  severity: "low",
  since: 1,
  finds: "Text in a message, a tool result or an argument that becomes a control token.",
  why: "A user or a tool can end its turn and speak as the system.",
  repair: "Refuse such requests with findControlTokens, or encode them with the plainText option.",
  faulty: SOUND,
  sound: { template: chatml({ content: "{{ m.content | replace('<|', '< |') if m.content is string }}" }) },
});
