import type { Profile } from "../../probe/subject.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { Finding } from "../finding.ts";
import { findingOf } from "../rule.ts";
import { profileChanged } from "./rules/profile-changed.ts";
import { editionOfKey, editionOfValue } from "../profile-keys.ts";
import { profileUnrecorded } from "./rules/profile-unrecorded.ts";

export function checkRecordedProfile(
  recorded: { readonly profile: Profile; readonly edition: number },
  profile: Profile,
  examples: Readonly<Record<string, ChatRequest>>,
): Finding[] {
  const changed = Object.entries(recorded.profile)
    .filter(([key, value]) => profile[key] !== value)
    .map(([key, value]) =>
      findingOf(profileChanged, {
        where: "profile",
        key,
        since: editionOfValue(key, value),
        message: `${key} was ${value}, and is now ${profile[key] ?? "unknown"}`,
        cause: "the profile is not the recorded one",
        ...(examples[key] && { request: examples[key] }),
      }),
    );
  const added = Object.keys(profile).filter((key) => !Object.hasOwn(recorded.profile, key));
  if (added.length === 0) return changed;
  // Whatever could move such a fact is pinned, so nothing passes unseen meanwhile.
  const since = added.map(editionOfKey).find((edition) => edition > recorded.edition);
  const message = `the lock lacks these facts: ${added.join(", ")}`;
  return [
    ...changed,
    findingOf(profileUnrecorded, { where: "profile", key: "", message, ...(since ? { since } : { note: true }) }),
  ];
}
