import { defineRule } from "../../rule.ts";
import { chatml } from "../../example.ts";

const PREVENTED = { expect: { forged_tokens: "prevented" } };

export const forgeryExpected = defineRule({
  check: "expect",
  id: "forged-tokens",
  severity: "high",
  since: 1,
  finds: "Text in a request that becomes a control token, though the config expects `forged_tokens: prevented`.",
  why: "A user or a tool can end its turn and speak as the system.",
  repair: "Make the template break up or refuse these markers in the text that it prints.",
  faulty: { template: chatml(), config: PREVENTED },
  sound: {
    template: chatml({ content: "{{ m.content | replace('<|', '< |') if m.content is string }}" }),
    config: PREVENTED,
  },
});
