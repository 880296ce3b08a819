import { callId, objectSchema, textPart, toolCall, toolDefinition } from "../../conversation/builders.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { Json, JsonObject } from "../../jinja/json.ts";

export interface Call {
  readonly name: string;
  readonly arguments: JsonObject;
}

/** One way to spell a conversation. Templates differ in which they accept. */
export interface Spelling {
  readonly content: (text: string) => Json;
  readonly arguments: (values: JsonObject) => Json;
  readonly id: (call: Call, index: number) => string;
}

/** What vLLM and SGLang hand to a template. */
const SERVED: Spelling = {
  content: (text) => text,
  arguments: (values) => values,
  id: (_, index) => callId(index),
};
const AS_PARTS: Spelling = { ...SERVED, content: (text) => (text === "" ? [] : [textPart(text)]) };

export const TEXT_SPELLINGS = [SERVED, AS_PARTS] as const;

export const CALL_SPELLINGS: readonly Spelling[] = [
  ...TEXT_SPELLINGS,
  { ...SERVED, content: (text) => text || null },
  { ...SERVED, arguments: (values) => JSON.stringify(values) },
  { ...SERVED, arguments: (values) => JSON.stringify(values), content: (text) => text || null },
  // One format names the function only in the call's id, which its parser hands out.
  { ...SERVED, id: ({ name }, index) => `functions.${name}:${index}` },
];

export function schemaOf(value: Json | undefined): JsonObject & { readonly type: string } {
  const description = "A value.";
  if (Array.isArray(value)) return { type: "array", description, items: { type: "string" } };
  return { type: Number.isInteger(value) ? "integer" : typeof value, description };
}

function toolFor(call: Call): JsonObject {
  const properties = Object.fromEntries(Object.entries(call.arguments).map(([key, value]) => [key, schemaOf(value)]));
  return toolDefinition(call.name, "Does the work.", objectSchema(properties));
}

export const QUESTION = "Please see to parcel Q7";

export const question = (spelling: Spelling): JsonObject => ({ role: "user", content: spelling.content(QUESTION) });

/** The question, and an assistant turn that makes `calls`. */
export function callRequest(calls: readonly Call[], spelling: Spelling, fields: JsonObject = {}): ChatRequest {
  const made = calls.map((call, index) =>
    toolCall(spelling.id(call, index), call.name, spelling.arguments(call.arguments)),
  );
  const turn = { role: "assistant", content: spelling.content(""), ...fields, tool_calls: made };
  return { messages: [question(spelling), turn], tools: calls.map(toolFor) };
}
