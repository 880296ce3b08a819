import { ChatgateError } from "../../chat/errors.ts";
import { assertRequest, type RequestInput } from "../../chat/request.ts";
import type { Profile } from "../../probe/subject.ts";
import { HistoryError } from "./error.ts";
import { needsOf } from "./needs.ts";
import { assertStructure } from "./structure.ts";
import { applyPolicy, assertPolicy, type HistoryPolicy } from "./system-policy.ts";
import { assertNoControlTokens } from "./markers.ts";
import { PROFILE_KEYS } from "../../probe/profile/keys.ts";

/**
 * Gives the request to send, or throws a `HistoryError` for a conversation that is malformed or that the model
 * would not carry whole. `profile` is the one in the model's lock or report. The request given is never changed.
 */
export function guardHistory<Request extends RequestInput>(
  request: Request,
  profile: Profile,
  policy: HistoryPolicy,
): Request {
  assertRequest(request);
  assertPolicy(policy);
  const given = request.messages.map((message, index) => ({ message, index }));
  assertStructure(given);
  assertNoControlTokens(request, policy.controlTokens);
  const entries = applyPolicy(given, policy);

  for (const { what, key, values, index } of needsOf(request, entries)) {
    const fact = (profile as Profile | undefined)?.[key];
    // An older lock cannot hold a newer key.
    if (fact === undefined && PROFILE_KEYS[key]?.since !== undefined) continue;
    if (fact === undefined) {
      throw new ChatgateError(`the profile has no "${key}"; pass the "profile" of the model's lock.json or report`);
    }
    if (!fact.split(", ").some((value) => values.includes(value))) {
      throw new HistoryError("not-carried", index, `the model would lose or refuse ${what} (${key}: ${fact})`);
    }
  }
  return entries === given ? request : Object.assign({}, request, { messages: entries.map(({ message }) => message) });
}
