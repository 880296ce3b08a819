// The messages as the template gets them.
import { parseJson, readJson, stringifyJson } from "../../chat/json.ts";
import { Float, isJsonArray, isJsonObject, orderedEntries, type Json } from "../../jinja/json.ts";
import { floatRepr } from "../../jinja/values/floats.ts";
import type { Given } from "../body.ts";
import { Joined, textIn, type DraftObject, type DraftText } from "../draft.ts";
import type { Abilities } from "./abilities.ts";
import type { Call, Message, Text } from "./body.ts";

export type Content = DraftText | readonly DraftObject[];

export interface ShapedCall extends DraftObject {
  readonly function: { readonly name: Text; readonly arguments: Given };
}

export interface Shaped extends DraftObject {
  readonly role: DraftText;
  readonly content?: Content | undefined;
  readonly reasoning_content?: Text | undefined;
  readonly tool_call_id?: Text | undefined;
  readonly tool_calls?: readonly ShapedCall[] | undefined;
}

export const isParts = (content: Content | undefined): content is readonly DraftObject[] => Array.isArray(content);
export const hasRole = (message: Shaped | undefined, role: string): boolean =>
  !!message && textIn(message.role) === role;
export const partOf = (text: DraftText): DraftObject => ({ type: "text", text });

export function shapeMessages(messages: readonly Message[], abilities: Abilities, keepsDeveloper: boolean): Shaped[] {
  const shaped = messages.map(({ role, content, reasoning, name, callId, calls }): Shaped => ({
    role: role.value === "developer" && !keepsDeveloper ? role.as("system") : role,
    content: shapeContent(content, abilities),
    reasoning_content: reasoning,
    name,
    tool_call_id: callId,
    tool_calls: calls.length === 0 ? undefined : calls.map((call) => shapeCall(call, abilities)),
  }));
  const [first, next, ...rest] = shaped;
  if (abilities.systemRole || !first || !hasRole(first, "system")) return shaped;
  if (!next) return [];
  const texts = [first, next].map(({ content = "" }, index) => {
    if (!isParts(content)) return content;
    const problem = "has content in parts, which cannot be merged for a template that has no system role";
    return (messages[index] as Message).given.refuse(problem);
  });
  return [{ ...next, content: new Joined(texts, "\n") }, ...rest];
}

function shapeContent(content: Message["content"], abilities: Abilities): Content {
  if (content === undefined || !Array.isArray(content)) {
    const text = (content as Text | undefined) ?? "";
    return abilities.content === "parts" ? [partOf(text)] : text;
  }
  return abilities.content === "string" ? joinParts(content, "\n") : content.map(partOf);
}

/** Empty parts at the start leave no separator. */
export function joinParts(texts: readonly Text[], separator: string): DraftText {
  const first = texts.findIndex(({ value }) => value !== "");
  return first === -1 ? "" : new Joined(texts.slice(first), separator);
}

function shapeCall({ id, name, values }: Call, { objectArguments }: Abilities): ShapedCall {
  return { type: "function", function: { name, arguments: objectArguments ? parsed(values) : asText(values) }, id };
}

/** Unlike Python's parser, the server's has no `NaN` or `Infinity`. */
export function strictJson(text: string): Json | undefined {
  return readJson(text) === undefined ? undefined : parseJson(text);
}

function parsed(values: Given): Given {
  if (!values.isString()) return values;
  const json = strictJson(values.value);
  return json === undefined ? values.refuse('must be valid JSON, such as "{}" for no arguments') : values.as(json);
}

function asText(values: Given): Given {
  return values.isString() ? values : values.as(compactJson(values.value ?? null));
}

/** The server spells a float much as Python does. */
function compactJson(value: Json): string {
  if (isJsonArray(value)) return `[${value.map(compactJson).join(",")}]`;
  if (isJsonObject(value)) {
    return `{${orderedEntries(value)
      .map(([key, item]) => `${JSON.stringify(key)}:${compactJson(item)}`)
      .join(",")}}`;
  }
  const isFloat = value instanceof Float || (typeof value === "number" && !Number.isInteger(value));
  return isFloat ? floatRepr(Number(value)) : stringifyJson(value);
}
