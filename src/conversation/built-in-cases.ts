import {
  assistant,
  callId,
  objectSchema,
  reasoningFields,
  system,
  textPart,
  toolCall,
  toolDefinition,
  toolResult,
  user,
} from "./builders.ts";
import type { ChatRequest } from "../chat/request.ts";
import { Float, type JsonObject } from "../jinja/json.ts";
import type { Case } from "./case.ts";
import type { Edition } from "../edition.ts";
import { HARD_ASCII, HARD_SCRIPTS, UNNORMALIZED } from "./hard-text.ts";

const call = (index: number, name: string, args: JsonObject): JsonObject => toolCall(callId(index), name, args);
const result = (index: number, name: string, content: string): JsonObject => toolResult(callId(index), name, content);

const order = { type: "string", description: "The order number." };
const track = toolDefinition("track_order", "Find where an order is.", objectSchema({ order }));
const weigh = toolDefinition(
  "price_parcel",
  "Price a parcel by its weight.",
  objectSchema({ kilograms: { type: "number", description: "The weight." } }),
);

const question = user("Where is my order?");
const tracking = user("Track order A17.");
const trackCall = call(1, "track_order", { order: "A17" });
const trackResult = result(1, "track_order", '{"city": "Tartu", "days_left": 2}');
const roundTrip = [tracking, assistant("", { tool_calls: [trackCall] }), trackResult];

function prompt(messages: JsonObject[], more: JsonObject = {}): ChatRequest {
  return { messages, ...more, add_generation_prompt: true };
}

// Changing a case would move users' goldens. A new one goes under the present edition.
const EDITION_1: Record<string, ChatRequest> = {
  plain: prompt([question]),
  system: prompt([system("Answer in one sentence."), question]),
  multi_turn: prompt([
    system("Answer in one sentence."),
    user("Good morning."),
    assistant("How can I help?"),
    question,
  ]),
  closed_turn: { messages: [question, assistant("It left the depot today.")] },
  consecutive_users: prompt([user("I have a question."), question]),
  prefill: { messages: [question, assistant("Your order is")], continue_final_message: true },
  tools_offered: prompt([system("Answer in one sentence."), tracking], { tools: [track, weigh] }),
  tool_call: { messages: roundTrip.slice(0, 2), tools: [track] },
  tool_result: prompt(roundTrip, { tools: [track] }),
  tool_then_user: prompt([...roundTrip, assistant("It is in Tartu."), user("Thank you.")], { tools: [track] }),
  parallel_calls: prompt(
    [
      user("Track orders A17 and B42."),
      assistant("", { tool_calls: [trackCall, call(2, "track_order", { order: "B42" })] }),
      trackResult,
      result(2, "track_order", '{"city": "Graz", "days_left": 5}'),
    ],
    { tools: [track] },
  ),
  float_arguments: prompt(
    [
      user("Price a parcel of one kilogram."),
      assistant("", { tool_calls: [call(1, "price_parcel", { kilograms: new Float(1) })] }),
      result(1, "price_parcel", "4.20 EUR"),
    ],
    { tools: [weigh] },
  ),
  reasoning_on: prompt([question], { chat_template_kwargs: { enable_thinking: true, thinking: true } }),
  reasoning_off: prompt([question], { chat_template_kwargs: { enable_thinking: false, thinking: false } }),
  reasoning_history: prompt([question, assistant("Which one?", reasoningFields("No number was given.")), user("A17.")]),
  reasoning_prefill: {
    messages: [question, assistant("", reasoningFields("First I need the"))],
    continue_final_message: "reasoning_content",
  },
  reasoning_before_call: prompt(
    [tracking, assistant("", { ...reasoningFields("The tracker will know."), tool_calls: [trackCall] }), trackResult],
    { tools: [track] },
  ),
  text_parts: prompt([user([textPart("My parcel is late."), textPart("Where is it?")])]),
  image: prompt([user([{ type: "image" }, textPart("Is this my parcel?")])]),
  audio: prompt([user([{ type: "audio" }, textPart("What did the courier say?")])]),
  video: prompt([user([{ type: "video" }, textPart("Who took the parcel?")])]),
  russian: prompt([system("Отвечай одним предложением."), user("Где мой заказ? Он ещё не пришёл.")]),
  kazakh: prompt([
    system("Бір сөйлеммен жауап бер."),
    user("Менің тапсырысым қайда? Әлі күнге дейін жоқ, ұзақ күттім."),
  ]),
};

const EDITION_2: Record<string, ChatRequest> = {
  hard_ascii: prompt([user(HARD_ASCII.join("\n"))]),
  hard_scripts: prompt([user(HARD_SCRIPTS.join("\n"))]),
  combining_marks: prompt([user(UNNORMALIZED.join("\n"))]),
};

const casesOf = (since: Edition, requests: Record<string, ChatRequest>): Case[] =>
  Object.entries(requests).map(([name, request]) => ({ name, kind: "built-in", request, since }));

export const BUILT_IN_CASES: readonly Case[] = [...casesOf(1, EDITION_1), ...casesOf(2, EDITION_2)];
