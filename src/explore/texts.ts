// The fields of a request as a search sees them.
import type { ChatRequest } from "../chat/request.ts";
import { addressOf, fieldsOf, isToolName, type Field, type FieldKind } from "../conversation/fields.ts";

export const LONGEST_TEXT = 300_000;

/** By address. Keys are changed by leads of their own, and a number is searched as its digits. */
export function valueFields(request: ChatRequest): Map<string, Field> {
  const fields = fieldsOf(request).flatMap((field): Field | [] => {
    const { key, scalar, ...rest } = field;
    if (!key) return field;
    return typeof scalar === "number" ? { ...rest, address: addressOf(rest), text: String(scalar) } : [];
  });
  return new Map(fields.map((field) => [field.address, field]));
}

export function lastUserText(fields: ReadonlyMap<string, Field>): Field | undefined {
  return [...fields.values()].findLast(({ kind, role }) => kind === "content" && role === "user");
}

/** Of the fields of one sort, the last stands for all. Tools count apart, since a condition may want two of them. */
export function sortOf(field: Field): string {
  const { kind, role, path } = field;
  return `${isToolName(field) ? "name" : kind} ${role ?? path[1]} ${kind === "schema" && path.at(-2) === "enum"}`;
}

export function describeField(field: Field, { messages }: ChatRequest): string {
  const { kind, role, path } = field;
  const message = `${role === "assistant" ? "an" : "a"} ${role} message`;
  const last = role === "user" ? "the last message" : `a final ${role} message`;
  const names: Record<FieldKind, string> = {
    content: role === "system" ? "the system message" : path[1] === messages.length - 1 ? last : message,
    reasoning: `the reasoning of ${message}`,
    call: "a tool's name",
    name: `the name on ${message}`,
    tool: isToolName(field) ? "a tool's name" : "a tool's description",
    argument: "a tool call's argument",
    schema: path.at(-2) === "enum" ? "one of a parameter's choices" : "a parameter's description",
    document: "a document",
    id: "a tool call's id",
  };
  return names[kind];
}
