// The conversations that the server tries a template on to learn its format, and how it compares the results.
import { unlessRefused } from "../../chat/attempt.ts";
import type { ChatTemplate } from "../../chat/chat-template.ts";
import {
  assistant,
  callId,
  described,
  objectSchema,
  toolCall,
  toolDefinition,
  user,
} from "../../conversation/builders.ts";
import type { JsonObject } from "../../jinja/json.ts";
import type { ChatRequest } from "../../chat/request.ts";

export const [FUNCTION, ARGUMENT] = ["FFF_FIRST_FUN_F", "AA_ARG_FST_AA"];
export const ANSWER = assistant("A_ASST_MSG I can help END_A");
export const CALLS = [toolCall(callId(1), FUNCTION, { [ARGUMENT]: "XXXX", BB_ARG_SND_BB: "YYYY" })];

const TEXT = described("string", "An argument");
const PARAMETERS = objectSchema({ [ARGUMENT]: TEXT, BB_ARG_SND_BB: TEXT }, { required: [] });
export const WITH_TOOLS = {
  tools: [FUNCTION, "SSS_SECOND_FUN_S"].map((name) => toolDefinition(name, "A function", PARAMETERS)),
};

/** A user message and `replies`, with thinking on. */
export function trialOf(replies: JsonObject[], more: JsonObject = {}): ChatRequest {
  const messages = [user("U_USER_MSG Hello END_U"), ...replies];
  return { messages, chat_template_kwargs: { enable_thinking: true }, ...more };
}

export function tried(template: ChatTemplate, replies: JsonObject[], more?: JsonObject): string | undefined {
  return unlessRefused(() => template.render(trialOf(replies, more)));
}

/** A marker is anything in angle or square brackets. */
export const BRACKETED = String.raw`(?:<[^>]*>|\[[^\]]*\])`;
const SEGMENT = new RegExp(`${BRACKETED}|[<[][^]*|[^<[]+`, "g");
export const WHOLE_MARKER = new RegExp(`^${BRACKETED}$`);

export const segmentsOf = (text: string): string[] => text.match(SEGMENT) ?? [];

/** The middle of each text, between the start and the end that they share. A marker is never cut. */
export function differences(left: string, right: string): [string, string] {
  const units = (text: string) => segmentsOf(text).flatMap((each) => (WHOLE_MARKER.test(each) ? [each] : [...each]));
  const [a, b] = [units(left), units(right)];
  const start = sharedLength(a, b);
  const end = sharedLength(a.slice(start).reverse(), b.slice(start).reverse());
  return [a.slice(start, a.length - end).join(""), b.slice(start, b.length - end).join("")];
}

export function sharedLength(left: ArrayLike<string>, right: ArrayLike<string>): number {
  let length = 0;
  while (length < left.length && left[length] === right[length]) length++;
  return length;
}
