import { defineRule, RECORD_REPAIR } from "../../rule.ts";

export const revisionUnlocked = defineRule({
  check: "provenance",
  id: "revision-unlocked",
  severity: "high",
  since: 1,
  finds: "The config names a Hub source other than the one that the lock holds a commit for.",
  why: "A branch moves, so without a locked commit two runs may check different files.",
  repair: RECORD_REPAIR,
  faulty: { config: { source: "hf:acme/chat" }, recorded: {} },
  sound: { config: { source: "hf:acme/chat" } },
});
