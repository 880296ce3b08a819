import { isJsonArray, isJsonObject, type JsonObject } from "../jinja/json.ts";
import { skipSpaceBack, stripSpace } from "../jinja/text/whitespace.ts";
import { RequestError } from "./errors.ts";
import type { ChatRequest } from "./request.ts";

// Templates can see the marker, so it has to be the very one that transformers uses.
const MARKER = "CONTINUE_FINAL_MESSAGE_TAG";

/** A conversation whose last text is marked, so that the prompt can be cut where that text ends. */
export interface Prefill {
  readonly messages: readonly JsonObject[];
  readonly text: string;
}

/** `aliases` are fields that are continued together where they hold the same text. */
export function markPrefill(
  request: ChatRequest,
  templateSource: string,
  aliases: readonly string[] = [],
): Prefill | undefined {
  if (!request.continue_final_message) return undefined;
  if (request.add_generation_prompt) {
    throw new RequestError("continue_final_message and add_generation_prompt cannot both be set");
  }
  const field = typeof request.continue_final_message === "string" ? request.continue_final_message : "content";
  const last = request.messages.at(-1) ?? {};
  const value = Object.hasOwn(last, field) ? last[field] : undefined;
  if (value == null) throw new RequestError(`the final message has no "${field}" to continue`);
  const fields = aliases.includes(field) ? aliases.filter((alias) => last[alias] === value) : [field];
  if (!fields.some((each) => templateSource.includes(each))) {
    throw new RequestError(`"${field}" cannot be continued, because the template never mentions that field`);
  }

  const earlier = request.messages.slice(0, -1);
  if (typeof value === "string") {
    const marked = Object.fromEntries(fields.map((each) => [each, `${value}${MARKER} `]));
    return { text: value, messages: [...earlier, { ...last, ...marked }] };
  }
  const parts = isJsonArray(value) ? value : [];
  const index = parts.findLastIndex((part) => isJsonObject(part) && part["text"] !== undefined);
  const part = parts[index];
  if (!isJsonObject(part) || typeof part["text"] !== "string") {
    throw new RequestError(`the final message's "${field}" has no text to continue`);
  }
  const marked = parts.with(index, { ...part, text: `${part["text"]}${MARKER} ` });
  return { text: part["text"], messages: [...earlier, { ...last, [field]: marked }] };
}

/** How much of the marked conversation's render is the prompt. */
export function prefillEnd(rendered: string, prefill: Prefill): number {
  const marker = rendered.lastIndexOf(MARKER);
  if (marker === -1 || !rendered.includes(stripSpace(prefill.text))) {
    throw new RequestError("the final message cannot be continued, because the template drops or rewrites its text");
  }
  // A template that trimmed the marker's space would have trimmed the text's own as well.
  return rendered[marker + MARKER.length] === " " ? marker : skipSpaceBack(rendered, marker);
}
