// Conversations that only repairs need: they mix the forms that a preamble rewrites, and those that it must leave alone.
import { stringifyJson } from "../chat/json.ts";
import type { ChatRequest } from "../chat/request.ts";
import { asking, assistant, parts, say, system, user } from "../conversation/builders.ts";
import {
  CALL,
  FOLLOW_UP,
  found,
  QUESTION,
  REPLY,
  RESULT,
  roundTrip,
  SAMPLES,
  SWAPPED_TWINS,
  SYSTEM,
  withTools,
} from "../conversation/samples.ts";
import { hasMedia } from "../conversation/messages.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { Trial } from "./trial.ts";

/** Every finding is compared with the same few samples. */
const keys = new WeakMap<ChatRequest, string>();

function keyOf(request: ChatRequest): string {
  const key = keys.get(request) ?? stringifyJson([request.messages, request.tools ?? null]);
  keys.set(request, key);
  return key;
}

export const isAmong = (requests: readonly ChatRequest[], request: ChatRequest | undefined): boolean =>
  request !== undefined && requests.some((each) => keyOf(each) === keyOf(request));

const ONE = parts("Mind the gap");
const TWO = parts("Mind the gap", "Doors are closing");

/** By role, content as one text part and as two. */
export const PARTS: Readonly<Record<string, readonly ChatRequest[]>> = {
  system: [asking(system(ONE), QUESTION), asking(system(TWO), QUESTION), SAMPLES.systemParts],

  user: [ONE, TWO].map((content) => asking(user(content))),
  assistant: [ONE, TWO].map((content) => asking(QUESTION, assistant(content), FOLLOW_UP)),
  tool: [ONE, TWO].map((content) => roundTrip(CALL, found(content))),
};

export const LATE_DEVELOPER = asking(SYSTEM, QUESTION, REPLY, say("developer", "Use a formal tone"), FOLLOW_UP);

export const LATER_SPOKEN_CALL = withTools(
  asking(QUESTION, CALL, RESULT, REPLY, FOLLOW_UP, ...SAMPLES.spokenCall.messages.slice(1)),
);

const answering = (...results: JsonObject[]): ChatRequest =>
  withTools(asking(...SAMPLES.parallelCalls.messages.slice(0, 2), ...results));

/** Results in another order than their calls: with no names, with names, and with a name that both calls have. */
export const SWAPPED: readonly ChatRequest[] = [
  SAMPLES.swappedResults,
  answering(...SAMPLES.parallelCalls.messages.slice(2).toReversed()),
  SWAPPED_TWINS,
];

const by = (name: string, message: JsonObject): JsonObject => ({ ...message, name });

/** Two speakers in a row, whom a repair must not make one. */
const SPEAKERS = [
  asking(by("Astrid", QUESTION), by("Bertil", FOLLOW_UP)),
  asking(by("Astrid", SYSTEM), by("Bertil", system("Use a formal tone")), QUESTION),
];

export const AGENT_SAMPLES: readonly ChatRequest[] = [
  ...[SAMPLES.severalSystems, SAMPLES.lateSystem, SAMPLES.developer, SAMPLES.consecutiveUsers].map((each) =>
    withTools(each),
  ),
  withTools(asking(SYSTEM, QUESTION, { ...CALL, content: null }, RESULT)),
  withTools(asking(SYSTEM, QUESTION, CALL, RESULT, REPLY, FOLLOW_UP)),
  roundTrip(CALL, found('{"platform": 4}')),
  LATE_DEVELOPER,
  ...SPEAKERS,
  ...SWAPPED,
  ...[ONE, TWO].map((content) => asking(say("developer", content), QUESTION)),
];

export const hasMediaIn = ({ messages }: ChatRequest, role: string): boolean =>
  hasMedia({ messages: messages.filter((message) => message["role"] === role) });

/** One for each kind of media that the template knows, in a message of that role. */
export const mediaSamples = ({ media }: Trial, role: string): ChatRequest[] =>
  media.filter((request) => hasMediaIn(request, role));

/** A form that no purpose needs is repaired only where a crash on every call hid its fault, which must not come to light. */
export const onceCallsRender = ({ original }: Trial, request: ChatRequest): ChatRequest[] =>
  original.prober.render(SAMPLES.result) ? [] : [request];
