import { stringifyJson } from "../../chat/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { fieldName } from "../../conversation/paths.ts";
import { isJsonObject, type Json, type JsonObject, type JsonPath } from "../../jinja/json.ts";
import { visibleJson } from "../../jinja/visible.ts";
import { clipped } from "../wording.ts";
import { textBlock } from "./compare.ts";
import { deferred, exact, markup, type Content, type Markup } from "./markup.ts";
import { fold } from "./parts.ts";

const LONGEST_VALUE = 600;

const shown = (value: Json | undefined): string => (typeof value === "string" ? value : stringifyJson(value));

/** The page's script finds a token's field by the attribute. */
function field(path: JsonPath, value: Json | undefined): Markup {
  return markup`<span data-field="${fieldName(path)}">${exact(clipped(shown(value), LONGEST_VALUE))}</span>`;
}

const row = (term: Content, value: Content): Markup => markup`<dt>${term}</dt><dd>${value}</dd>`;

function turn({ role, content, ...others }: JsonObject, index: number): Markup {
  const at = (key: string, value: Json | undefined): Markup => field(["messages", index, key], value);
  const parts = [
    ...(content === undefined ? [] : [at("content", content)]),
    ...Object.entries(others).map(([key, value]) => markup`<span class="muted">${key}:</span> ${at(key, value)}`),
  ];
  return row(
    at("role", role),
    parts.map((part) => markup`<div>${part}</div>`),
  );
}

/** All that the template is given. */
export function conversationView(request: ChatRequest): Markup {
  const { messages, tools, documents, chat_template_kwargs: variables, ...others } = request;
  const listed = (key: string, term: string, list: readonly Json[] | null | undefined): Content =>
    list?.map((item, index) => row(term, field([key, index], item)));
  const settings = [...Object.entries(isJsonObject(variables) ? variables : {}), ...Object.entries(others)];
  const rows = [
    listed("tools", "tool offered", tools),
    listed("documents", "document", documents),
    messages.map((message, index) => turn(message as JsonObject, index)),
    settings.length > 0 &&
      row(
        "settings",
        settings.map(([key, value]) => markup`<div>${key} = ${field([key], stringifyJson(value))}</div>`),
      ),
  ];
  return markup`<dl class="conversation">${rows}</dl>`;
}

/** The conversation to read, and the whole request to replay. */
export function requestView(request: ChatRequest): Markup {
  const json = deferred(textBlock(visibleJson(stringifyJson(request, 2))));
  const replay = fold(markup`As JSON, for <code>chatgate render</code>`, json);
  return markup`${conversationView(request)}<div class="replay"><button class="copy">Copy JSON</button>${replay}</div>`;
}
