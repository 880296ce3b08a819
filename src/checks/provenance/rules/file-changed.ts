import { defineRule, RECORD_REPAIR } from "../../rule.ts";

export const fileChanged = defineRule({
  check: "provenance",
  id: "file-changed",
  severity: "high",
  since: 1,
  finds: "A pinned file has other contents than the lock records.",
  why: "The tokenizer's files, the configs and the code that they name decide ids and stopping.",
  repair: RECORD_REPAIR,
  faulty: { files: { "model/generation_config.json": { max_new_tokens: 16 } }, recorded: {} },
  sound: { files: { "model/generation_config.json": { max_new_tokens: 16 } } },
});
