// Words for what servers do to a request, of whatever release. They only name a difference that has been seen: what
// a server really does is in servers/.
import {
  Float,
  isJsonArray,
  isJsonObject,
  orderedEntries,
  orderedObject,
  type Json,
  type JsonObject,
} from "../../jinja/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { endsWithAssistant, mapCalls } from "../../conversation/messages.ts";
import {
  DROPS_EMPTY_CALLS,
  DROPS_EMPTY_TOOLS,
  EMPTIES_NULL_CONTENT,
  joinsTextParts,
  keepsMessageKeys,
  mergesMessages,
  ofMessages,
  ofTools,
  PARSES_ARGUMENTS,
  RENAMES_DEVELOPER,
  setsVariables,
  STRINGIFIES_ARGUMENTS,
  WRAPS_STRINGS,
  type Rewrite,
} from "../rewrites.ts";
import { dateVariables } from "../../servers/llama-server/variables.ts";
import { parts, user } from "../../conversation/builders.ts";

/** The server would fill these from its own clock, so each request is sent with the case's. */
export const DATE_VARIABLES = setsVariables("sets date_string and datetime to the day's date", dateVariables);

/** vLLM's releases differ in which of the two they read, and give the template both. */
export const BOTH_REASONING_FIELDS = ofMessages(
  "passes reasoning as both reasoning and reasoning_content",
  (message) => {
    const reasoning = message["reasoning"] ?? message["reasoning_content"];
    return reasoning == null ? message : { ...message, reasoning, reasoning_content: reasoning };
  },
);

function withShortFloats(value: Json): Json {
  if (value instanceof Float) return Number(value.value.toPrecision(6));
  if (typeof value === "number") return Number.isInteger(value) ? value : Number(value.toPrecision(6));
  if (isJsonArray(value)) return value.map(withShortFloats);
  if (!isJsonObject(value)) return value;
  return orderedObject(orderedEntries(value).map(([key, item]) => [key, withShortFloats(item)]));
}

const OWN_PREFILL: Rewrite = {
  does: "writes a prefill itself, after the generation prompt",
  apply(request) {
    if (!request.continue_final_message) return request;
    return {
      ...request,
      messages: request.messages.slice(0, -1),
      continue_final_message: false,
      add_generation_prompt: true,
    };
  },
  ending({ messages, continue_final_message: field }) {
    const text = messages.at(-1)?.[typeof field === "string" ? field : "content"];
    return typeof text === "string" ? text : "";
  },
};

const FINAL_REPLY_AS_USER: Rewrite = {
  does: "turns a final assistant message into a user message",
  apply(request) {
    const last = request.messages.at(-1);
    if (!endsWithAssistant(request) || request.continue_final_message) return request;
    return { ...request, messages: request.messages.with(-1, user(last?.["content"] ?? "")) };
  },
};

const asTool = (definition: JsonObject): JsonObject => ({ type: "function", function: definition });
const KEEPS_TOOL_KEYS = "keeps only a tool's name, description and parameters";

/** In the order in which servers apply them. */
export const SERVER_REWRITES: readonly Rewrite[] = [
  OWN_PREFILL,
  BOTH_REASONING_FIELDS,
  keepsMessageKeys(["role", "content", "reasoning_content", "name", "tool_call_id", "tool_calls"]),
  EMPTIES_NULL_CONTENT,
  DROPS_EMPTY_CALLS,
  joinsTextParts("\n"),
  joinsTextParts(" "),
  RENAMES_DEVELOPER,
  mergesMessages("merges system messages", "\n\n", (a, b) => a["role"] === "system" && b["role"] === "system"),
  mergesMessages("folds the system message into the next", "\n", (earlier) => earlier["role"] === "system"),
  FINAL_REPLY_AS_USER,
  WRAPS_STRINGS,
  ofMessages("wraps string content in a text part, in all but tool results", (message) => {
    const { role, content } = message;
    return role === "tool" || isJsonArray(content)
      ? message
      : { ...message, content: typeof content === "string" ? parts(content) : [] };
  }),
  PARSES_ARGUMENTS,
  {
    does: "writes floats to six digits (1.0 becomes 1)",
    apply: (request) => withShortFloats(request) as ChatRequest,
  },
  STRINGIFIES_ARGUMENTS,
  {
    does: "orders a call's keys as type, function, id",
    apply: (request) => mapCalls(request, (call) => ({ type: "function", function: call["function"], id: call["id"] })),
  },
  ofTools(KEEPS_TOOL_KEYS, ({ name, description = "", parameters = {} }) => asTool({ name, description, parameters })),
  ofTools(KEEPS_TOOL_KEYS, ({ name, description = null, parameters = null }) =>
    asTool({ name, description, parameters }),
  ),
  ofTools("reorders a tool's keys and adds strict", ({ description = null, name, parameters = null, strict = false }) =>
    asTool({ description, name, parameters, strict }),
  ),
  ofTools("adds defer_loading to a tool", (tool) => ({ ...asTool(tool), defer_loading: null })),
  ofTools("unwraps each tool's function", (tool) => tool),
  DROPS_EMPTY_TOOLS,
  DATE_VARIABLES,
  setsVariables("sets enable_thinking to true", () => ({ enable_thinking: true })),
  setsVariables("sets enable_thinking to false", () => ({ enable_thinking: false })),
];
