import { defineRule } from "../../rule.ts";
import { SOUND, withCase } from "../../example.ts";

export const goldenMissing = defineRule({
  check: "golden",
  id: "golden-missing",
  severity: "high",
  since: 1,
  finds: "A case with no recorded prompt or ids.",
  why: "A change to that case would pass unseen.",
  repair: "Record it with `chatgate record --reason TEXT`, and commit the files.",
  faulty: { ...withCase("messages: [{ role: user, content: Hi }]\n"), recorded: SOUND },
  sound: withCase("messages: [{ role: user, content: Hi }]\n"),
});
