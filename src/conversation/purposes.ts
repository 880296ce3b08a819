// What a model is used for decides which conversations must work.
import type { ChatRequest } from "../chat/request.ts";
import { CALL, finding, FOLLOW_UP, found, QUESTION, roundTrip, SAMPLES, TWIN_CALLS } from "./samples.ts";
import { withVariables } from "./messages.ts";
import { asking, assistant, calling, mediaPart, system, textPart, user } from "./builders.ts";

export const PURPOSES = ["chat", "agent", "training"] as const;
export type Purpose = (typeof PURPOSES)[number];

export interface Requirement {
  /** What sets the conversation apart, such as "a developer message". */
  readonly what: string;
  readonly request: ChatRequest;
  /** A template that refuses it on purpose is not at fault. */
  readonly mayRefuse?: boolean;
}

const listed = (requests: Readonly<Record<string, ChatRequest>>): Requirement[] =>
  Object.entries(requests).map(([what, request]) => ({ what, request }));

const TURNS = listed({ "a user message": SAMPLES.plain, "a dialogue": SAMPLES.dialogue });
const INSTRUCTED = listed({
  "a system message": SAMPLES.system,
  "a dialogue with a system message": SAMPLES.systemDialogue,
});

/** Simplest first. Arguments as JSON text are not among them: every server parses those. */
export const REQUIREMENTS: Readonly<Record<Purpose, readonly Requirement[]>> = {
  chat: [...TURNS, ...INSTRUCTED.map((each) => ({ ...each, mayRefuse: true }))],
  agent: [
    ...TURNS,
    ...INSTRUCTED,
    ...listed({
      "a request with tools": SAMPLES.systemWithTools,
      "a tool call and its result": SAMPLES.systemResult,
      "a call with null content": SAMPLES.nullContent,
      "a user message given as text parts": SAMPLES.twoParts,
      "a system message given as text parts": SAMPLES.systemParts,
      "a reply given as text parts": SAMPLES.replyParts,
      "a tool result given as text parts": SAMPLES.resultParts,
      "a tool result with quotes and line feeds": SAMPLES.awkwardResult,
      "a developer message": SAMPLES.developer,
      "a second system message": SAMPLES.severalSystems,
      "a system message after the first turn": SAMPLES.lateSystem,
      "a second user message in a row": SAMPLES.consecutiveUsers,
      "a second call in one message": SAMPLES.parallelCalls,
      "a second call of the same tool": TWIN_CALLS,
      "results in another order than their calls": SAMPLES.swappedResults,
      "text beside a call": SAMPLES.spokenCall,
      "text beside a call that a reply follows": SAMPLES.earlierSpokenCall,
      "a user message after a tool result": SAMPLES.userAfterResult,
      "a second round of calls": SAMPLES.toolLoop,
      "a call with no arguments": SAMPLES.noArguments,
      "an argument that is zero": roundTrip(calling(finding({ station: "Lund", changes: 0 }))),
      "a history with no user message": SAMPLES.noUser,
      "a nested tool schema": SAMPLES.nestedSchema,
      "a tool schema with a list of types": SAMPLES.listedTypes,
      "a tool schema with anyOf and $ref": SAMPLES.unionSchema,
    }),
  ],
  training: listed({ "a finished exchange": SAMPLES.finished, "a finished dialogue": SAMPLES.finishedDialogue }),
};

/** A server takes the effort as a key of the body, and a template as a variable. */
export function effortRequirements(inBody: boolean): Requirement[] {
  return ["low", "medium", "high"].map((effort) => {
    const setting = { reasoning_effort: effort };
    const request = inBody ? { ...SAMPLES.plain, ...setting } : withVariables(SAMPLES.plain, setting);
    return { what: `reasoning_effort "${effort}"`, request };
  });
}

export function mediaRequirements(type: string): Requirement[] {
  const content = [mediaPart(type), textPart("Look at this")];
  const part = `a part of type ${type} in`;
  return listed({
    [`${part} a user message`]: asking(user(content)),
    [`${part} a system message`]: asking(system(content), QUESTION),
    [`${part} a reply`]: asking(QUESTION, assistant(content), FOLLOW_UP),
    [`${part} a tool result`]: roundTrip(CALL, found(content)),
  });
}
