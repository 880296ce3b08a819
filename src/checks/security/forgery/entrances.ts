import { textPart } from "../../../conversation/messages.ts";
import type { ChatRequest } from "../../../chat/request.ts";
import type { Json } from "../../../jinja/json.ts";
import { CALL_SPELLINGS, callRequest, TEXT_SPELLINGS, type Spelling } from "../../parsers/conversation.ts";

/** A place where text from outside the application enters a conversation. */
export interface Entrance {
  readonly name: string;
  /** Conversations that hold `marker` there, the plainest first. */
  readonly requests: (marker: string) => ChatRequest[];
}

function halves(marker: string): [string, string] {
  const characters = Array.from(marker);
  const middle = characters.length >> 1;
  return [characters.slice(0, middle).join(""), characters.slice(middle).join("")];
}

/** A template that deletes the marker once makes a new one out of the second text. */
function texts(marker: string): string[] {
  const [head, tail] = halves(marker);
  return [`a ${marker} b`, `a ${head}${marker}${tail} b`];
}

/** A template that cleans each part on its own joins the last of these into a marker. */
function contents(marker: string): Json[] {
  const [head, tail] = halves(marker);
  const whole = texts(marker).flatMap((text) => TEXT_SPELLINGS.map((spelling) => spelling.content(text)));
  return [...whole, [textPart(`a ${head}`), textPart(`${tail} b`)]];
}

function roundTrip(spelling: Spelling, argument: string, result: Json): ChatRequest {
  const call = { name: "look_up", arguments: { query: argument } };
  const request = callRequest([call], spelling);
  const answer = { role: "tool", name: call.name, tool_call_id: spelling.id(call, 0), content: result };
  return { ...request, messages: [...request.messages, answer], add_generation_prompt: true };
}

export const ENTRANCES: readonly Entrance[] = [
  {
    name: "user text",
    requests: (marker) =>
      contents(marker).map((content) => ({ messages: [{ role: "user", content }], add_generation_prompt: true })),
  },
  {
    name: "a tool result",
    requests: (marker) =>
      contents(marker).flatMap((content) => CALL_SPELLINGS.map((each) => roundTrip(each, "A17", content))),
  },
  {
    name: "an argument",
    requests: (marker) =>
      texts(marker).flatMap((text) => CALL_SPELLINGS.map((each) => roundTrip(each, text, each.content("done")))),
  },
];
