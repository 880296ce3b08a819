import { argumentsIn } from "../../conversation/messages.ts";
import type { Given } from "../body.ts";
import { Joined, type Draft, type DraftObject } from "../draft.ts";
import type { ContentFormat } from "../openai.ts";
import { toolOf } from "./tools.ts";

const ROLES = ["system", "developer", "user", "assistant", "tool", "function", "latest_reminder", "root"];
const MEDIA: Readonly<Record<string, string>> = {
  image_url: "image",
  video_url: "video",
  audio_url: "audio",
  input_audio: "audio",
};
const THOUGHTS = ["thinking", "reasoning"];
const PART_TYPES = ["text", ...Object.keys(MEDIA), "tool_reference"];

export function messageOf(message: Given, format: ContentFormat): DraftObject {
  const given = message.get("role");
  const role = given.oneOf(ROLES);
  const content = message.get("content");
  if (role === "user") return { role: given, content: contentOf(content, role, format) };
  const text = (key: string): Given | undefined => message.get(key).optional()?.string();
  return {
    role: given,
    content: content.present ? contentOf(content, role, format) : "",
    tool_call_id: text("tool_call_id"),
    name: text("name"),
    phase: text("phase"),
    reasoning_content: text("reasoning_content"),
    tool_calls: message.get("tool_calls").optional()?.items().map(callOf),
    tools: message.get("tools").optional()?.items().map(toolOf),
    prefix: message.get("prefix").optional(),
  };
}

function contentOf(content: Given, role: string, format: ContentFormat): Draft {
  if (content.isString()) return content;
  if (!Array.isArray(content.value)) content.expected("a string or a list of parts");
  const types = role === "assistant" ? [...PART_TYPES, ...THOUGHTS] : PART_TYPES;
  const parts = content.items().filter((part) => !THOUGHTS.includes(part.object().get("type").oneOf(types)));
  const texts = parts.filter((part) => part.get("type").value === "text").map((part) => part.get("text").string());
  const isFlat = format === "string" || (role === "tool" && texts.length === parts.length);
  return isFlat ? new Joined(texts, " ") : parts.map(partOf);
}

function partOf(part: Given): DraftObject {
  const type = part.get("type").string().value;
  if (type === "text") return { type, text: part.get("text") };
  return type in MEDIA ? { type: MEDIA[type] } : { type, name: part.get("name").string() };
}

function callOf(call: Given): DraftObject {
  const called = call.get("function").object();
  if (call.get("type").value !== undefined) call.get("type").oneOf(["function"]);
  return {
    id: call.get("id").optional()?.string() ?? null,
    index: call.get("index").optional() ?? null,
    type: "function",
    function: {
      name: called.get("name").optional()?.string() ?? null,
      arguments: argumentsOf(called.get("arguments")),
    },
  };
}

function argumentsOf(given: Given): Given | null {
  if (!given.isString()) return given.optional()?.object() ?? null;
  return given.as(argumentsIn(given.value) ?? given.expected("the JSON text of an object"));
}
