// Where no release of transformers is chosen, a reader is told if the choice would matter.
import { unlessRefused } from "../chat/attempt.ts";
import { withNewerMessages } from "../chat/newer-messages.ts";
import type { ChatRequest } from "../chat/request.ts";
import { DEFAULT_TRANSFORMERS, NEWER_TRANSFORMERS } from "../chat/transformers.ts";
import type { Case } from "../conversation/case.ts";
import { clockOf } from "../conversation/clock.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { LoadedModel } from "../model/loaded-model.ts";
import { serverOf } from "../servers/served-model.ts";

const NAMES_SHOWN = 3;

const withReply = (name: string, more: JsonObject): Case => ({
  name,
  kind: "generated",
  request: {
    messages: [
      { role: "user", content: "Where is my order?" },
      { role: "assistant", content: "In Tartu.", ...more },
    ],
  },
});

/** What clients commonly send, and the two releases hand to a template differently. */
export const RELEASE_CASES = [
  withReply("a message with `tool_calls: null`", { tool_calls: null }),
  withReply("reasoning in the field `reasoning`", { reasoning: "The tracker says so." }),
];

function isOpen(model: LoadedModel): boolean {
  return model.files.transformers === undefined && model.files.kind !== "gguf" && !serverOf(model);
}

export function releaseRemark(difference: string): string {
  return `transformers ${NEWER_TRANSFORMERS} ${difference}. This result is for ${DEFAULT_TRANSFORMERS}; choose with --transformers or \`transformers:\``;
}

export function newerIdsRemarks(model: LoadedModel): string[] {
  const { newerTokenizing } = model.files;
  return newerTokenizing !== undefined && isOpen(model)
    ? [releaseRemark(`can give other ids: ${newerTokenizing}`)]
    : [];
}

export function hasOtherNewerPrompt(model: LoadedModel, request: ChatRequest, now: Date): boolean {
  if (!isOpen(model) || request.continue_final_message) return false;
  const newer = withNewerMessages(request);
  const keysOf = ({ messages }: ChatRequest): string => JSON.stringify(messages.map(Object.keys));
  const promptOf = (each: ChatRequest): string | undefined => unlessRefused(() => model.render(each, { now }));
  return keysOf(newer) !== keysOf(request) && promptOf(newer) !== promptOf(request);
}

export function newerPromptRemarks(model: LoadedModel, cases: readonly Case[]): string[] {
  const names = cases.filter((each) => hasOtherNewerPrompt(model, each.request, clockOf(each))).map(({ name }) => name);
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
  return names.length === 0
    ? []
    : [releaseRemark(`gives another prompt for ${names.slice(0, NAMES_SHOWN).join(", ")}${more}`)];
}
