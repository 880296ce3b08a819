import { defineRule } from "../../rule.ts";
import { withCase } from "../../example.ts";

export const goldenOrphaned = defineRule({
  check: "golden",
  id: "golden-orphaned",
  severity: "high",
  since: 1,
  finds: "A golden whose case is gone.",
  why: "A case must not leave the gate unnoticed.",
  repair: "Restore it from git, or let the case go with `chatgate record --reason TEXT`.",
  faulty: {
    files: { "chatgate/cases/mine.yaml": null },
    recorded: withCase("messages: [{ role: user, content: Hi }]\n"),
  },
  sound: withCase("messages: [{ role: user, content: Hi }]\n"),
});
