// The pieces that our own conversations are made of. Goldens depend on the order of their keys.
import type { Json, JsonObject } from "../jinja/json.ts";
import type { ChatRequest } from "../chat/request.ts";

export const say = (role: string, content: Json, more: JsonObject = {}): JsonObject => ({ role, content, ...more });
export const system = (content: Json): JsonObject => say("system", content);
export const user = (content: Json): JsonObject => say("user", content);
export const assistant = (content: Json, more?: JsonObject): JsonObject => say("assistant", content, more);
export const calling = (...calls: JsonObject[]): JsonObject => assistant("", { tool_calls: calls });

export function toolResult(id: string, name: string, content: Json): JsonObject {
  return { role: "tool", name, tool_call_id: id, content };
}

export const textPart = (text: string): JsonObject => ({ type: "text", text });
export const parts = (...texts: string[]): JsonObject[] => texts.map(textPart);

/** A conversation that waits for a reply. */
export const asking = (...messages: JsonObject[]): ChatRequest => ({
  messages: Object.freeze(messages),
  add_generation_prompt: true,
});

export const described = (type: Json, description: string, more: JsonObject = {}): JsonObject => ({
  type,
  description,
  ...more,
});

/** Some templates accept only ids of nine letters and digits. */
export const callId = (number: number): string => `call${String(number).padStart(5, "0")}`;

export function toolCall(id: string, name: string, values: Json): JsonObject {
  return { id, type: "function", function: { name, arguments: values } };
}

export function toolDefinition(name: string, description?: string, parameters?: JsonObject): JsonObject {
  return { type: "function", function: { name, description, parameters } };
}

/** A schema that requires each of its properties. */
export function objectSchema(properties: JsonObject, more: JsonObject = {}): JsonObject {
  return { type: "object", properties, required: Object.keys(properties), ...more };
}

/** The names under which servers pass an assistant's reasoning. */
export const REASONING_FIELDS: readonly string[] = ["reasoning_content", "reasoning", "thinking"];

/** Templates disagree on the name of the field, so this gives all of them. */
export function reasoningFields(text: string): JsonObject {
  return Object.fromEntries(REASONING_FIELDS.map((field) => [field, text]));
}

/** By transformers' name for each kind of media, OpenAI's. */
export const MEDIA = { image: "image_url", audio: "input_audio", video: "video_url" } as const;
export type Medium = keyof typeof MEDIA;

/** `type` is either name of a kind. */
export function mediaPart(type: string): JsonObject {
  if (type === MEDIA.audio) return { type, [type]: { url: "data:,", data: "", format: "wav" } };
  return type in MEDIA ? { type } : { type, [type]: { url: "data:," } };
}
