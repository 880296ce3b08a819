import type { ChatRequest } from "../chat/request.ts";
import { mapMessages, withStringArguments } from "../conversation/messages.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../jinja/json.ts";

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
