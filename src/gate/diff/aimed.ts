// Conversations made of what an edit mentions. A new condition or filter adds no branch for coverage to aim at.
import { requestProblem, type ChatRequest } from "../../chat/request.ts";
import type { Case } from "../../checks/subject.ts";
import { mapMessages } from "../../engines/messages.ts";
import { GLOBAL_NAMES } from "../../jinja/inspect.ts";
import type { Json, JsonObject } from "../../jinja/json.ts";
import { asParts, fromBuiltIn, generated, rewritten, withRichTool } from "./conversations.ts";
import type { EditedToken } from "./edits.ts";
import { ROLE_ORDERS } from "./role-orders.ts";

/** Of each kind of token. */
const MOST_TRIED = 30;
const LONGEST_STRING = 200;
const MOST_MESSAGES = 500;
const MOST_CHARACTERS = 50_000;
const BASES = ["plain", "multi_turn", "tool_then_user"];

export function aimedCases(edits: readonly EditedToken[]): Case[] {
  const spelled = (wanted: EditedToken["type"]): string[] => [
    ...new Set(edits.filter(({ type }) => type === wanted).map(({ text }) => text)),
  ];
  const strings = spelled("string").filter((text) => text.length <= LONGEST_STRING && text.isWellFormed());
  const names = [...spelled("name"), ...strings.filter((text) => /^\w+$/.test(text))];
  return [
    ...strings.slice(0, MOST_TRIED).flatMap(withString),
    ...names.filter(isFreeName).slice(0, MOST_TRIED).flatMap(withName),
    ...spelled("integer").slice(0, MOST_TRIED).map(Number).flatMap(aroundNumber),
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

function aroundNumber(number: number): Case[] {
  return [number - 1, number, number + 1, number + 2].flatMap((count) => [
    ...(count > 0 && count <= MOST_MESSAGES ? [dialogue(count)] : []),
    ...(count >= 0 && count <= MOST_CHARACTERS
      ? rewritten(`${count}-characters`, BASES, (content) => "".padEnd(count, content))
      : []),
  ]);
}

function dialogue(length: number): Case {
  const messages = Array.from({ length }, (_, index) => ({
    role: index % 2 === 0 ? "user" : "assistant",
    content: `Message ${index + 1}.`,
  }));
  return generated(`${length}-messages`, { messages, add_generation_prompt: length % 2 === 1 });
}
