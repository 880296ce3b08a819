import { fieldName } from "../../conversation/paths.ts";
import { UnservedBody, type Given } from "../body.ts";
import { Joined, textIn, type DraftObject } from "../draft.ts";
import { membersBut, type ContentFormat } from "../openai.ts";

/** A part as the template is given it in the `openai` format. `text` is what stands for it in the other. */
export interface Part {
  readonly part: DraftObject;
  readonly text: Given | undefined;
  readonly given: Given;
}

/** The key that holds the text of each kind of part. */
const TEXT_KEYS = {
  text: "text",
  input_text: "text",
  output_text: "text",
  refusal: "refusal",
  thinking: "thinking",
} as const;
const MEDIA = {
  image_url: "image",
  input_image: "image",
  audio_url: "audio",
  input_audio: "audio",
  video_url: "video",
} as const;
const REFERENCE = "tool_reference";
const TYPES = [...Object.keys(TEXT_KEYS), ...Object.keys(MEDIA), REFERENCE];
/** Any other key of a part is passed on. */
const KNOWN_KEYS = [...TYPES, "type", "name", "closed", "uuid", "file", "data"];
const API_ROLES: readonly unknown[] = ["system", "developer", "user", "assistant", "tool"];

/** It changes with every request, and would defeat the prefix cache. */
const BILLING_LINE = /^x-anthropic-billing-header[^\n]*\n?/;

export function partsOf(message: Given): Part[] {
  const [role, content] = [message.get("role").value, message.get("content")];
  if (!content.present) return [];
  if (!content.isString() && !Array.isArray(content.value)) content.expected("a string or a list of parts");
  const items = content.isString() ? [content] : content.items();
  const parts = items.flatMap(partOf);
  if (!content.isString() && API_ROLES.includes(role) && !items.some(isChatPart)) {
    items[0]?.expected('a part of the chat API, such as { "type": "text", "text": "…" }');
  }
  return role === "system" ? parts.flatMap(withoutBillingLine) : parts;
}

/** Other spellings of text pass only beside one of these. */
function isChatPart(item: Given): boolean {
  const { value: type } = item.get("type");
  if (type === "text") return item.get("text").present;
  return !item.isString() && type !== "input_text" && type !== "output_text";
}

function partOf(given: Given): Part[] {
  if (given.isString()) return [{ part: { type: "text", text: given }, text: given, given }];
  const untyped = !given.object().get("type").present && Object.keys(MEDIA).find((key) => given.get(key).present);
  const type = untyped || given.get("type").oneOf(TYPES);
  if (type === REFERENCE) {
    const name = given.get("name").string();
    return [{ part: { type, name }, text: name, given }];
  }
  const more = membersBut(given, KNOWN_KEYS);
  if (Object.hasOwn(MEDIA, type))
    return [{ part: { type: MEDIA[type as keyof typeof MEDIA], ...more }, text: undefined, given }];
  const text = given
    .get(TEXT_KEYS[type as keyof typeof TEXT_KEYS])
    .optional()
    ?.string();
  return text ? [{ part: { type: "text", text, ...more }, text, given }] : [];
}

function withoutBillingLine(each: Part): Part[] {
  if (!each.text || !BILLING_LINE.test(textIn(each.text))) return [each];
  const text = each.text.as(textIn(each.text).replace(BILLING_LINE, ""));
  return text.value === "" ? [] : [{ ...each, part: { ...each.part, text }, text }];
}

export function contentOf(parts: readonly Part[], role: string, format: ContentFormat): Joined | DraftObject[] {
  if (format === "string") return new Joined(parts.map(textOf).filter(textIn), "\n");
  const isFlat = role === "tool" && parts.every(({ part }) => part["type"] === "text");
  return isFlat ? new Joined(parts.map(textOf), "\n") : parts.map(({ part }) => part);
}

function textOf({ text, given }: Part): Given {
  if (text) return text;
  throw new UnservedBody(
    `vllm writes a placeholder of its own for ${fieldName(given.path)}, or refuses it for a model that takes only text, so chatgate cannot know this prompt`,
  );
}
