import { REASONING_FIELDS } from "../conversation/builders.ts";
import type { ChatRequest } from "../chat/request.ts";
import { isJsonArray, isJsonObject, type Json, type JsonPath } from "../jinja/json.ts";
import { withValue } from "../conversation/paths.ts";

export type FieldKind = "text" | "reasoning" | "tool-name" | "argument" | "description" | "document" | "id";

/** A piece of a request that somebody other than the template's author writes. */
export interface Field {
  readonly path: JsonPath;
  readonly id: string;
  readonly kind: FieldKind;
  /** The role of its message, if it is in one. */
  readonly role: string | undefined;
  readonly text: string;
}

export const LONGEST_TEXT = 300_000;

export const fieldId = (path: JsonPath): string => path.join("/");

const REASONING = new Set<unknown>(REASONING_FIELDS);

export function kindOf(path: JsonPath): FieldKind | undefined {
  const [root, , member] = path;
  const last = path.at(-1);
  if (root === "documents") return "document";
  if (root === "tools") return last === "name" ? "tool-name" : last === "description" ? "description" : undefined;
  if (root !== "messages") return undefined;
  if (member === "content") return path.length === 3 || last === "text" ? "text" : undefined;
  if (member === "tool_calls" && path.includes("arguments")) return "argument";
  if (member === "tool_call_id" || (member === "tool_calls" && last === "id")) return "id";
  return last === "name" ? "tool-name" : REASONING.has(member) ? "reasoning" : undefined;
}

export function fieldsOf(request: ChatRequest): Map<string, Field> {
  const fields = new Map<string, Field>();
  const visit = (value: Json | undefined, path: JsonPath, role: string | undefined): void => {
    if (isJsonArray(value)) for (const [index, item] of value.entries()) visit(item, [...path, index], role);
    else if (isJsonObject(value)) {
      const own = path.length === 2 && typeof value["role"] === "string" ? value["role"] : role;
      for (const key of Object.keys(value)) visit(value[key], [...path, key], own);
    } else if (typeof value === "string" || typeof value === "number") {
      const kind = kindOf(path);
      if (kind) fields.set(fieldId(path), { path, id: fieldId(path), kind, role, text: String(value) });
    }
  };
  visit(request, [], undefined);
  return fields;
}

export function lastUserText(fields: ReadonlyMap<string, Field>): Field | undefined {
  return [...fields.values()].findLast(({ kind, role }) => kind === "text" && role === "user");
}

/** A tool is renamed wherever it is offered, called or answered, and an id in both the call and its result. */
export function withText(request: ChatRequest, field: Field, text: string | number): ChatRequest {
  if (field.kind !== "tool-name" && field.kind !== "id") return withValue(request, field.path, text);
  return [...fieldsOf(request).values()]
    .filter((other) => other.kind === field.kind && other.text === field.text)
    .reduce((renamed, { path }) => withValue(renamed, path, String(text)), request);
}

export function describeField({ kind, role, path }: Field, { messages }: ChatRequest): string {
  const message = `${role === "assistant" ? "an" : "a"} ${role} message`;
  const last = role === "user" ? "the last message" : `a final ${role} message`;
  const names: Record<FieldKind, string> = {
    text: role === "system" ? "the system message" : path[1] === messages.length - 1 ? last : message,
    reasoning: `the reasoning of ${message}`,
    "tool-name": "a tool's name",
    argument: "a tool call's argument",
    description: "a tool's description",
    document: "a document",
    id: "a tool call's id",
  };
  return names[kind];
}
