import type { ChatRequest } from "../chat/request.ts";
import { mapMessages, withStringArguments } from "../conversation/messages.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../jinja/json.ts";
import { user } from "../conversation/builders.ts";
import type { Prepared } from "./server.ts";
import type { Draft } from "./draft.ts";

/** No server is contacted, so the media need not exist. */
const MEDIA_PARTS: ReadonlyMap<unknown, JsonObject> = new Map([
  ["image", { type: "image_url", image_url: { url: "https://example.com/image.png" } }],
  ["audio", { type: "input_audio", input_audio: { data: "", format: "wav" } }],
  ["video", { type: "video_url", video_url: { url: "https://example.com/video.mp4" } }],
]);

const postedPart = (part: Json): Json => (isJsonObject(part) && MEDIA_PARTS.get(part["type"])) || part;

/** The HTTP body that says what a request for transformers says. Such a body stays as it is. */
export function asPosted(conversation: ChatRequest): ChatRequest {
  const body = mapMessages(withStringArguments(conversation), (message) => {
    const { content } = message;
    return isJsonArray(content) ? { ...message, content: content.map(postedPart) } : message;
  });
  return { ...body, add_generation_prompt: conversation.add_generation_prompt ?? false };
}

/**
 * Checks learn how a turn ends from conversations that ask for no reply. Most servers cannot be asked for one, so it
 * is sent with a next turn, which is taken out again before the template runs.
 */
export function isTranscript(conversation: ChatRequest): boolean {
  return !conversation.add_generation_prompt && !conversation.continue_final_message;
}

export function withNextTurn(transcript: ChatRequest): ChatRequest {
  return { ...transcript, messages: [...transcript.messages, user("Go on.")], add_generation_prompt: true };
}

export function withoutNextTurn({ request, fallback, finish }: Prepared): Prepared {
  const messages = (request["messages"] as readonly Draft[]).slice(0, -1);
  return {
    request: { ...request, messages, add_generation_prompt: false },
    fallback: fallback && withoutNextTurn(fallback),
    // What a server writes at the end is for the reply, and none is asked for.
    finish: finish && ((rendered) => ({ start: finish(rendered).start })),
  };
}

/** A logged body leaves the generation prompt to the server, which adds one. */
export function withServerDefault(request: ChatRequest): ChatRequest {
  return { ...request, add_generation_prompt: request.add_generation_prompt ?? !request.continue_final_message };
}
