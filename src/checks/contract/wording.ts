import { fieldName } from "../../conversation/paths.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { quote } from "../../jinja/visible.ts";
import { listAt, type Field } from "../../conversation/fields.ts";
import type { Rendering } from "../../probe/rendering.ts";
import { roleAt } from "../../conversation/messages.ts";
import type { Fault } from "./rule.ts";

export function ownerOf(request: ChatRequest, index: number): string {
  const role = roleAt(request, index);
  if (role === "tool") return "a tool result";
  if (role === "system" && index > 0) return "a later system message";
  if (listAt(request.messages[index]?.["tool_calls"]).length > 0) return "the text beside a call";
  return `${/^[aeio]/.test(role) ? "an" : "a"} ${role} message`;
}

/** What kind of text a field is, in words that do not depend on the conversation. */
export function kindOf({ request }: Rendering, field: Field): string {
  const owner = ownerOf(request, field.message ?? 0);
  const form = field.nested ? " given as an object" : " given as parts";
  const kinds = {
    content: field.path.length > 3 ? owner + form : owner,
    reasoning: "reasoning",
    call: "a tool call",
    argument: field.nested ? "a call's argument" : "a call's arguments given as a string",
    tool: "a tool's definition",
    schema: "a tool's parameter",
    document: "a document",
    id: "a call's id",
    name: "a message's name",
  };
  return kinds[field.kind];
}

type Wording = Required<Pick<Fault, "message" | "cause">>;

export const named = (rendering: Rendering, field: Field): string =>
  `${kindOf(rendering, field)} (${fieldName(field.path)})`;

/** `particulars` follow the message, and are no part of the cause. */
export function aboutField(
  rendering: Rendering,
  field: Field,
  effect: string,
  particulars = "",
): Wording & Pick<Fault, "about"> {
  return {
    message: `${named(rendering, field)} ${effect}${particulars}`,
    cause: `${kindOf(rendering, field)} ${effect}`,
    about: { field: field.kind },
  };
}

export const showing = (cause: string, shown: string): Wording => ({ message: `${cause}: ${shown}`, cause });

/** The prompt around an offset. */
export function excerpt({ text }: Rendering, offset: number, before = 20): string {
  return quote(text.slice(Math.max(0, offset - before)).toWellFormed(), 60);
}
