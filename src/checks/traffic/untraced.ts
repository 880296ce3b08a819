// Parts of real rows that are none of the probe's fields. One is lost if the prompt is the same whatever it holds.
import type { ChatRequest } from "../../chat/request.ts";
import { listAt } from "../../conversation/fields.ts";
import { mapCalls, mapMessages } from "../../conversation/messages.ts";
import { without } from "../../conversation/shapes/pieces.ts";
import { callsOf } from "../../guards/history/entry.ts";
import { isJsonObject, type Json } from "../../jinja/json.ts";
import { lostScalars } from "../../probe/misread.ts";
import { fieldLost } from "../contract/rules/field-lost.ts";
import { faultOf, type RowFault } from "./rule.ts";

interface Untraced {
  readonly name: string;
  readonly repair: string;
  readonly isIn: (request: ChatRequest) => boolean;
  readonly changed: (request: ChatRequest) => ChatRequest;
}

const isCustom = (item: Json): boolean => isJsonObject(item) && item["custom"] != null;

const member = (key: string, place: string): Untraced => ({
  name: `a message's "${key}"`,
  repair: `Move it to \`${place}\`.`,
  isIn: ({ messages }) => messages.some((message) => message[key]),
  changed: (request) => mapMessages(request, (message) => without(message, key)),
});

const SCALAR = { name: "content that is a number or a boolean", repair: "Give the content as text." };

const UNTRACED: readonly Untraced[] = [
  member("refusal", "content"),
  member("function_call", "tool_calls"),
  {
    name: 'the list of "functions"',
    repair: "Offer them as `tools`.",
    isIn: (request) => listAt(request["functions"]).length > 0,
    changed: (request) => ({ ...request, functions: undefined }),
  },
  {
    name: "a custom call",
    repair: "Write it as a call of a `function`.",
    isIn: ({ messages }) => messages.some((message) => callsOf(message).some(isCustom)),
    changed: (request) =>
      mapCalls(request, (call) => (isCustom(call) ? { ...call, custom: { name: "", input: "" } } : call)),
  },
];

export function untracedLosses(request: ChatRequest, textOf: (request: ChatRequest) => string | undefined): RowFault[] {
  const lost = UNTRACED.filter(({ isIn, changed }) => isIn(request) && textOf(changed(request)) === textOf(request));
  return [...(lostScalars(request, textOf).length > 0 ? [SCALAR] : []), ...lost].map(({ name, repair }) =>
    faultOf(fieldLost, { message: `${name} never reaches the prompt`, repair }),
  );
}
