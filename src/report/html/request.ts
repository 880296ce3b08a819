import { stringifyJson } from "../../chat/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { Json } from "../../jinja/json.ts";
import { clipped } from "../wording.ts";
import { textBlock } from "./compare.ts";
import { deferred, exact, markup, type Markup } from "./markup.ts";
import { fold } from "./parts.ts";

const LONGEST_MESSAGE = 600;

const shown = (value: Json | undefined): string => (typeof value === "string" ? value : stringifyJson(value));

/** The conversation to read, and the whole request to replay. */
export function requestView(request: ChatRequest): Markup {
  const turns = request.messages.map(({ role, content, ...others }) => {
    const rest =
      Object.keys(others).length > 0 && markup` <span class="muted">${clipped(shown(others), LONGEST_MESSAGE)}</span>`;
    return markup`<dt>${shown(role)}</dt><dd>${exact(clipped(shown(content), LONGEST_MESSAGE))}${rest}</dd>`;
  });
  const json = fold(markup`As JSON, for <code>chatgate render</code>`, deferred(textBlock(stringifyJson(request, 2))));
  return markup`<dl class="conversation">${turns}</dl>${json}`;
}
