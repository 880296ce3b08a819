import { argumentsIn } from "../../conversation/messages.ts";
import type { Given } from "../body.ts";
import { Joined, textIn, type DraftObject } from "../draft.ts";
import { membersBut, type ContentFormat } from "../openai.ts";
import { contentOf, partsOf } from "./content.ts";

export interface Reading {
  readonly format: ContentFormat;
  /** The template quotes the word `developer`. */
  readonly knowsDeveloper: boolean;
}

const roleOf = (message: Given): string => message.get("role").string().value;
const isInstruction = (message: Given): boolean => ["system", "developer"].includes(roleOf(message));

export function messagesOf(list: Given, { format, knowsDeveloper }: Reading): DraftObject[] {
  const given = list.items();
  const renames = !knowsDeveloper && given.some((message) => roleOf(message) === "developer");
  const messages = given.map((message) => messageOf(message, format));
  if (!renames) return messages;
  if (!given.slice(1).some(isInstruction))
    return [{ ...messages[0], role: "system", tools: undefined }, ...messages.slice(1)];

  const texts = given.filter(isInstruction).map((message) => instructionText(message, format));
  const merged = { role: "system", content: new Joined(texts.filter(textIn), "\n\n") };
  return [merged, ...messages.filter((_, index) => !isInstruction(given[index] as Given))];
}

function instructionText(message: Given, format: ContentFormat): Joined {
  const texts = partsOf(message).flatMap(({ text }) => text ?? []);
  return new Joined(format === "string" ? texts.filter(textIn) : texts, "\n");
}

function messageOf(message: Given, format: ContentFormat): DraftObject {
  const role = roleOf(message);
  const [content, name, task] = [message.get("content"), message.get("name"), message.get("task")];
  const mayBeNull = role === "assistant" || (role === "function" && name.present);
  if (content.value === null && !mayBeNull) content.refuse("can be null only in an assistant message");
  if (name.value !== undefined && role !== "tool") name.string();
  return {
    role: message.get("role"),
    content: contentOf(partsOf(message), role, format),
    ...(role === "assistant" && replyFields(message)),
    ...(role === "tool" && {
      tool_call_id: message.get("tool_call_id").optional()?.string() ?? message.get("tool_call_id"),
    }),
    ...(name.isString() && { name }),
    ...(task.isString() && { task }),
    ...(role === "developer" && { tools: message.get("tools").optional()?.items().map(ownToolOf) ?? null }),
  };
}

function replyFields(message: Given): DraftObject {
  const calls = message.get("tool_calls").optional()?.items() ?? [];
  const reasoning = message.get("reasoning").optional() ?? message.get("reasoning_content").optional();
  return { tool_calls: calls.length > 0 ? calls.map(callOf) : undefined, reasoning, reasoning_content: reasoning };
}

function callOf(call: Given): DraftObject {
  const called = call.get("function").object();
  const text = called.get("arguments");
  const values = text.isString() ? argumentsIn(text.value) : text.expected("JSON text, not the value itself");
  call.get("type").oneOf(["function"]);
  return {
    id: call.get("id").string(),
    // Arguments that are not a JSON object are dropped in silence.
    function: {
      arguments: values ? text.as(values) : {},
      name: called.get("name").string(),
      ...membersBut(called, ["arguments", "name"]),
    },
    type: call.get("type"),
    ...membersBut(call, ["id", "function", "type"]),
  };
}

function ownToolOf(tool: Given): DraftObject {
  return { function: tool.get("function").object(), type: tool.get("type").string() };
}
