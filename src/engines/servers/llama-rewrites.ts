import { Float, isJsonArray, isJsonObject, orderedEntries, orderedObject, type Json } from "../../jinja/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { mapCalls } from "../../conversation/messages.ts";
import {
  DROPS_EMPTY_CALLS,
  DROPS_EMPTY_TOOLS,
  EMPTIES_NULL_CONTENT,
  joinsTextParts,
  keepsMessageKeys,
  mergesMessages,
  ofTools,
  PARSES_ARGUMENTS,
  RENAMES_DEVELOPER,
  setsVariables,
  STRINGIFIES_ARGUMENTS,
  WRAPS_STRINGS,
  type Rewrite,
} from "../rewrites.ts";

/** The server would fill these from its own clock, so each request is sent with the case's. */
export const DATE_VARIABLES = setsVariables("sets date_string and datetime to the day's date", (now) => {
  const [, month, day, year] = now.toDateString().split(" ");
  return { date_string: `${day} ${month} ${year}`, datetime: `${month} ${day} ${year}` };
});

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

export const LLAMA_REWRITES: readonly Rewrite[] = [
  OWN_PREFILL,
  keepsMessageKeys(["role", "content", "reasoning_content", "name", "tool_call_id", "tool_calls"]),
  EMPTIES_NULL_CONTENT,
  DROPS_EMPTY_CALLS,
  joinsTextParts("\n"),
  RENAMES_DEVELOPER,
  mergesMessages("folds the system message into the next", "\n", (earlier) => earlier["role"] === "system"),
  WRAPS_STRINGS,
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
  ofTools("keeps only a tool's name, description and parameters", ({ name, description = "", parameters = {} }) => ({
    type: "function",
    function: { name, description, parameters },
  })),
  DROPS_EMPTY_TOOLS,
  DATE_VARIABLES,
  setsVariables("sets enable_thinking to true", () => ({ enable_thinking: true })),
  setsVariables("sets enable_thinking to false", () => ({ enable_thinking: false })),
];
