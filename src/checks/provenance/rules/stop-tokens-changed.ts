import { defineRule, RECORD_REPAIR } from "../../rule.ts";

const config = { stop_tokens: ["<|im_end|>", "<|endoftext|>"] };

export const stopTokensChanged = defineRule({
  check: "provenance",
  id: "stop-tokens-changed",
  severity: "high",
  since: 2,
  finds: "`stop_tokens:` in the config is not the recorded list.",
  why: "It decides where every reply ends, and goes into the release's manifest.",
  repair: RECORD_REPAIR,
  faulty: { config, recorded: {} },
  sound: { config },
});
