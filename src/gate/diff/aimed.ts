// Conversations made of what an edit mentions. A new condition or filter adds no branch for coverage to aim at.
import { requestProblem, type ChatRequest } from "../../chat/request.ts";
import type { Case } from "../../conversation/case.ts";
import { mapMessages } from "../../conversation/messages.ts";
import { textPart } from "../../conversation/builders.ts";
import { GLOBAL_NAMES } from "../../jinja/inspect.ts";
import type { Json, JsonObject } from "../../jinja/json.ts";
import { asParts, fromBuiltIn, generated, rewritten, withRichTool } from "../../conversation/variations/text.ts";
import type { EditedToken } from "./edits.ts";
import { ROLE_ORDERS } from "../../conversation/variations/role-orders.ts";
import { toolsCounting, toolsHolding } from "../../conversation/variations/tools.ts";

/** Of each kind of token. */
const MOST_TRIED = 30;
const LONGEST_STRING = 200;
/** Messages, tools, calls or parts in one conversation. */
const MOST_ITEMS = 500;
const MOST_CHARACTERS = 50_000;
const BASES = ["plain", "multi_turn", "tool_then_user"];

export function aimedCases(edits: readonly EditedToken[]): Case[] {
  const spelled = (wanted: EditedToken["type"]): string[] => [
    ...new Set(edits.filter(({ type }) => type === wanted).map(({ text }) => text)),
  ];
  const strings = spelled("string").filter((text) => text.length <= LONGEST_STRING && text.isWellFormed());
  const names = [...spelled("name"), ...strings.filter((text) => /^\w+$/.test(text))];
  const numbers = spelled("integer").slice(0, MOST_TRIED).map(Number);
  const counts = [...new Set(numbers.flatMap((number) => [number - 1, number, number + 1, number + 2]))];
  return [
    ...strings.slice(0, MOST_TRIED).flatMap(withString),
    ...names.filter(isFreeName).slice(0, MOST_TRIED).flatMap(withName),
    ...counts.filter((count) => count > 0 && count <= MOST_ITEMS).flatMap(withCount),
    ...counts.filter((count) => count >= 0 && count <= MOST_CHARACTERS).flatMap(withLength),
    ...(edits.length > 0 ? [...ROLE_ORDERS, ...ROLE_ORDERS.map(asParts)] : []),
  ];
}

/** Setting one of these would break both templates, in ways that say nothing of the edit. */
function isFreeName(name: string): boolean {
  const isReserved = requestProblem({ messages: [{}], chat_template_kwargs: { [name]: true } }) !== undefined;
  return !isReserved && ![...GLOBAL_NAMES].includes(name) && !name.endsWith("_token");
}

function withString(text: string): Case[] {
  const withRole = (request: ChatRequest): ChatRequest => ({
    ...request,
    messages: request.messages.toSpliced(-1, 0, { role: text, content: "It is on its way." }),
  });
  return [
    ...rewritten("holding-edited-text", BASES, (content) => `${text} ${content} ${text}`),
    ...rewritten("being-edited-text", BASES, () => text),
    ...toolsHolding("holding-edited-text", `${text} A17 ${text}`),
    ...toolsHolding("being-edited-text", text),
    ...(/^\w+$/.test(text) ? fromBuiltIn("edited-role", ["multi_turn"], withRole) : []),
  ];
}

function withName(name: string): Case[] {
  const asVariable = (value: Json): Case[] =>
    fromBuiltIn("edited-variable", BASES, (request) => ({ ...request, chat_template_kwargs: { [name]: value } }));
  const withField = (message: JsonObject): JsonObject => (name in message ? message : { ...message, [name]: "given" });
  return [
    ...[true, false, "given"].flatMap(asVariable),
    ...fromBuiltIn("edited-field", BASES, (request) => mapMessages(request, withField)),
    ...withRichTool("edited-key", { [name]: "given" }),
  ];
}

function withLength(length: number): Case[] {
  return [
    ...rewritten(`${length}-characters`, BASES, (content) => "".padEnd(length, content)),
    ...toolsHolding(`${length}-characters`, "".padEnd(length, "track_order_")),
  ];
}

function withCount(count: number): Case[] {
  const texts = Array.from({ length: count }, (_, index) => `Part ${index + 1}.`);
  const withParts = (content: Json) => (request: ChatRequest) =>
    mapMessages(request, (message) => (message["content"] ? { ...message, content } : message));
  const documents = texts.map((text) => ({ title: text, text }));
  return [
    dialogue(count),
    ...toolsCounting(count),
    ...fromBuiltIn(`${count}-parts`, BASES, withParts(texts.map(textPart))),
    ...["image", "audio", "video"].flatMap((type) =>
      fromBuiltIn(`${count}-parts`, [type], withParts(texts.map(() => ({ type })))),
    ),
    ...fromBuiltIn(`${count}-documents`, ["plain"], (request) => ({ ...request, documents })),
  ];
}

function dialogue(length: number): Case {
  const messages = Array.from({ length }, (_, index) => ({
    role: index % 2 === 0 ? "user" : "assistant",
    content: `Message ${index + 1}.`,
  }));
  return generated(`${length}-messages`, { messages, add_generation_prompt: length % 2 === 1 });
}
