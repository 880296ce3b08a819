import { defineRule } from "../../rule.ts";

export const lockOrphaned = defineRule({
  check: "provenance",
  id: "lock-orphaned",
  severity: "high",
  since: 1,
  finds: "A lock has no entry in the config.",
  why: "Nothing checks that model any more, so it could leave the gate unnoticed.",
  repair: "Put the entry back, or retire the model by deleting its folder in chatgate/.",
  faulty: { files: { "chatgate/retired/lock.json": "{}" }, recorded: {} },
  sound: {},
});
