import type { ChatRequest } from "../../chat/request.ts";
import type { Finding } from "../finding.ts";
import type { Profile } from "../../probe/subject.ts";
import { RECORD_REPAIR } from "./check.ts";

export function checkRecordedProfile(
  recorded: Profile,
  profile: Profile,
  examples: Readonly<Record<string, ChatRequest>>,
): Finding[] {
  const common = { check: "golden", where: "profile" } as const;
  const changed = Object.entries(recorded)
    .filter(([key, value]) => profile[key] !== value)
    .map(([key, value]): Finding => ({
      ...common,
      rule: "profile-changed",
      severity: "high",
      key,
      message: `${key} was ${value}, and is now ${profile[key] ?? "unknown"}`,
      cause: "the profile is not the recorded one",
      repair: RECORD_REPAIR,
      ...(examples[key] && { request: examples[key] }),
    }));
  const added = Object.keys(profile).filter((key) => !Object.hasOwn(recorded, key));
  if (added.length === 0) return changed;
  // A newer release may add keys. Whatever could move one is pinned, so nothing passes unseen meanwhile.
  const message = `the lock lacks these facts: ${added.join(", ")}`;
  const repair = "The next `chatgate record` stores them.";
  return [...changed, { ...common, rule: "profile-unrecorded", severity: "low", note: true, key: "", message, repair }];
}
