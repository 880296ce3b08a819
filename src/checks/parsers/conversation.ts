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

export const textPart = (text: string): JsonObject => ({ type: "text", text });

/** What vLLM and SGLang hand to a template. Some templates accept only ids of nine letters and digits. */
const SERVED: Spelling = {
  content: (text) => text,
  arguments: (values) => values,
  id: (_, index) => `call0000${index}`,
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
  const parameters = { type: "object", properties, required: Object.keys(properties) };
  return { type: "function", function: { name: call.name, description: "Does the work.", parameters } };
}

export const QUESTION = "Please see to parcel Q7";

export const question = (spelling: Spelling): JsonObject => ({ role: "user", content: spelling.content(QUESTION) });

/** The question, and an assistant turn that makes `calls`. */
export function callRequest(calls: readonly Call[], spelling: Spelling, fields: JsonObject = {}): ChatRequest {
  const made = calls.map((call, index) => ({
    id: spelling.id(call, index),
    type: "function",
    function: { name: call.name, arguments: spelling.arguments(call.arguments) },
  }));
  const turn = { role: "assistant", content: spelling.content(""), ...fields, tool_calls: made };
  return { messages: [question(spelling), turn], tools: calls.map(toolFor) };
}
