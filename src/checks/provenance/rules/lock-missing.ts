import { defineRule } from "../../rule.ts";

export const lockMissing = defineRule({
  check: "provenance",
  id: "lock-missing",
  severity: "high",
  since: 1,
  finds: "A model of the config has no lock.",
  why: "With nothing recorded, no change can be noticed.",
  repair: "Run `chatgate record NAME --reason TEXT`, and commit chatgate/.",
  faulty: { files: { "chatgate/model/lock.json": null }, recorded: {} },
  sound: {},
});
