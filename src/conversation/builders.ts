// The pieces that our own conversations are made of. Goldens depend on the order of their keys.
import { REASONING_FIELDS } from "./messages.ts";
import type { Json, JsonObject } from "../jinja/json.ts";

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

/** Templates disagree on the name of the field, so this gives all of them. */
export function reasoningFields(text: string): JsonObject {
  return Object.fromEntries(REASONING_FIELDS.map((field) => [field, text]));
}
