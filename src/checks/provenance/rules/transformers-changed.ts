import { defineRule, RECORD_REPAIR } from "../../rule.ts";

export const transformersChanged = defineRule({
  check: "provenance",
  id: "transformers-changed",
  severity: "high",
  // No older release reads `transformers:`, so this can only follow an edit to the config.
  since: 1,
  finds: "The model's `transformers:` is not the release that its lock was recorded for.",
  why: "Releases differ in the prompts and ids that they make of the same files.",
  repair: RECORD_REPAIR,
  faulty: { config: { transformers: "5.27.1" }, recorded: { config: {} } },
  sound: { config: { transformers: "5.27.1" } },
});
