import type { Finding } from "../finding.ts";
import { PROFILE_KEYS } from "../../probe/profile/keys.ts";
import type { ProbedProfile } from "../../probe/profile/profile.ts";
import { findingOf } from "../rule.ts";
import { expectationUnmet } from "./rules/expectation-unmet.ts";
import { editionOfKey } from "../profile-keys.ts";

/** Each key's value must be one of those expected. Where a value lists several names, one of them is enough. */
export function checkExpectations(
  expected: Readonly<Record<string, string | readonly string[]>>,
  { profile, examples }: ProbedProfile,
): Finding[] {
  return Object.entries(expected).flatMap(([key, wanted]): Finding[] => {
    const accepted = [wanted].flat();
    const actual = profile[key];
    if (actual !== undefined && [actual, ...actual.split(", ")].some((value) => accepted.includes(value))) return [];
    const meaning = PROFILE_KEYS[key]?.meaning;
    const found = actual === undefined ? "the model has no template that could be probed" : `it is ${actual}`;
    const request = examples[key];
    return [
      findingOf(expectationUnmet, {
        where: key,
        since: editionOfKey(key),
        message: `${key} is expected to be ${accepted.join(" or ")}, but ${found}`,
        repair: `Serve a template that does this, or adapt the application and change expect.${key}${meaning ? ` (${meaning.charAt(0).toLowerCase()}${meaning.slice(1)})` : ""}.`,
        ...(request && { request }),
      }),
    ];
  });
}
