// Formats that print values bare leave their types to the tool's schema.
import { readJson } from "../../chat/json.ts";
import { functionOf } from "../../conversation/messages.ts";
import { isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";

const member = (schema: Json | undefined, key: string): Json | undefined =>
  isJsonObject(schema) && Object.hasOwn(schema, key) ? schema[key] : undefined;

export function parametersOf(tools: readonly JsonObject[], name: unknown): Json | undefined {
  return tools.map(functionOf).find((tool) => tool["name"] === name)?.["parameters"];
}

const propertyOf = (schema: Json | undefined, key: string): Json | undefined =>
  member(member(schema, "properties"), key);

/** How a parser reads the text of a value that is no string. Undefined leaves it as text. */
export type ValueReader = (text: string) => unknown;

/** JSON, and a boolean in any case. */
export const readLooseJson: ValueReader = (text) => readJson(text.trim().replace(/^(?:true|false)$/i, lowerCase));

const lowerCase = (text: string): string => text.toLowerCase();

/** Gives each text in `value` the type that `schema` declares for it. Without one, it stays text. */
export function typed(value: unknown, schema: Json | undefined, read = readLooseJson): unknown {
  if (schema === undefined) return value;
  if (Array.isArray(value)) return value.map((item) => typed(item, member(schema, "items"), read));
  if (isJsonObject(value)) {
    const entries = Object.entries(value).map(([key, item]) => [key, typed(item, propertyOf(schema, key), read)]);
    return Object.fromEntries(entries);
  }
  const type = member(schema, "type");
  return typeof value === "string" && type !== undefined && type !== "string" ? (read(value) ?? value) : value;
}
