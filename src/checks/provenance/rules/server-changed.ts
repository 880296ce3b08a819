import { defineRule, RECORD_REPAIR } from "../../rule.ts";

export const serverChanged = defineRule({
  check: "provenance",
  id: "server-changed",
  severity: "high",
  // No older release reads `server:`, so this can only follow an edit to the config.
  since: 1,
  finds: "The model's `server:` is not the one that its lock was recorded for.",
  why: "Each server rewrites a request in its own way, so the goldens and the profile hold for one server only.",
  repair: RECORD_REPAIR,
  faulty: { config: { server: "vllm" }, recorded: { config: {} } },
  sound: { config: { server: "vllm" } },
});
