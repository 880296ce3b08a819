import { defineRule, RECORD_REPAIR } from "../../rule.ts";

export const fileUnpinned = defineRule({
  check: "provenance",
  id: "file-unpinned",
  severity: "high",
  since: 1,
  finds: "The model has a file that can affect ids or stopping, and the lock does not pin it.",
  why: "A loader reads such a file as soon as it is there, often in place of a pinned one.",
  repair: RECORD_REPAIR,
  faulty: { files: { "model/special_tokens_map.json": "{}" }, recorded: {} },
  sound: { files: { "model/special_tokens_map.json": "{}" } },
});
