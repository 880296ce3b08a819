import { fieldName } from "../../chat/fields.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { quote } from "../../jinja/visible.ts";
import type { Field } from "../profile/fields.ts";
import type { Rendering } from "../profile/rendering.ts";

export function roleAt({ messages }: ChatRequest, index: number | undefined): string {
  const role = messages[index ?? -1]?.["role"];
  return typeof role === "string" ? role : "unknown";
}

/** What kind of text a field is, in words that do not depend on the conversation. */
export function kindOf({ request }: Rendering, field: Field): string {
  const role = roleAt(request, field.message);
  const owner = role === "tool" ? "a tool result" : `${/^[aeio]/.test(role) ? "an" : "a"} ${role} message`;
  const form = field.nested ? " given as an object" : " given as parts";
  const kinds = {
    content: field.path.length > 3 ? owner + form : owner,
    reasoning: "reasoning",
    call: "a tool call",
    argument: field.nested ? "a call's argument" : "a call's arguments given as a string",
    tool: "a tool's definition",
    schema: "a tool's parameter",
    document: "a document",
  };
  return kinds[field.kind];
}

export const named = (rendering: Rendering, field: Field): string =>
  `${kindOf(rendering, field)} (${fieldName(field.path)})`;

/** The prompt around an offset. */
export function excerpt({ text }: Rendering, offset: number, before = 20): string {
  return quote(text.slice(Math.max(0, offset - before)).toWellFormed(), 60);
}
