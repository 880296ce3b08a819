import type { Finding } from "../finding.ts";
import { PROFILE_KEYS } from "../../probe/profile/keys.ts";
import type { ProbedProfile } from "../../probe/profile/profile.ts";
import { findingOf } from "../rule.ts";
import { expectationUnmet } from "./rules/expectation-unmet.ts";
import { editionOfValue } from "../profile-keys.ts";
import type { Profile } from "../../probe/subject.ts";

/** Where a value lists several names, one of them is enough. */
function isAmong(value: string | undefined, accepted: readonly string[]): boolean {
  return value !== undefined && [value, ...value.split(", ")].some((each) => accepted.includes(each));
}

/** Each key's value must be one of those expected. `recorded` is the lock's profile. */
export function checkExpectations(
  expected: Readonly<Record<string, string | readonly string[]>>,
  { profile, examples }: ProbedProfile,
  recorded: Profile = {},
): Finding[] {
  return Object.entries(expected).flatMap(([key, wanted]): Finding[] => {
    const accepted = [wanted].flat();
    const actual = profile[key];
    if (isAmong(actual, accepted)) return [];
    const meaning = PROFILE_KEYS[key]?.meaning;
    const found = actual === undefined ? "the model has no template that could be probed" : `it is ${actual}`;
    const request = examples[key];
    return [
      findingOf(expectationUnmet, {
        where: key,
        // An upgrade can have broken only what the lock's own profile met.
        since: isAmong(recorded[key], accepted) ? editionOfValue(key, recorded[key]) : 1,
        message: `${key} is expected to be ${accepted.join(" or ")}, but ${found}`,
        repair: `Serve a template that does this, or adapt the application and change expect.${key}${meaning ? ` (${meaning.charAt(0).toLowerCase()}${meaning.slice(1)})` : ""}.`,
        ...(request && { request }),
      }),
    ];
  });
}
