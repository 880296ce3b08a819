import { defineRule, RECORD_REPAIR } from "../../rule.ts";

export const fileRemoved = defineRule({
  check: "provenance",
  id: "file-removed",
  severity: "high",
  since: 1,
  finds: "A pinned file is gone.",
  why: "A loader falls back on another file or on its defaults, without a word.",
  repair: RECORD_REPAIR,
  faulty: { recorded: { files: { "model/special_tokens_map.json": "{}" } } },
  sound: {},
});
