import { defineRule } from "../../rule.ts";

export const profileUnrecorded = defineRule({
  check: "golden",
  id: "profile-unrecorded",
  severity: "low",
  since: 1,
  finds: "Facts of the profile that the lock lacks.",
  why: "They are not compared, though whatever could move them is pinned.",
  repair: "The next `chatgate record` stores them.",
  faulty: { files: { "chatgate/model/lock.json": { profile: {} } }, recorded: {} },
  sound: {},
});
