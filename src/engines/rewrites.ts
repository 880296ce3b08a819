// What engines are known to do to a request before they render it. None is taken on trust: a rewrite is named in a
// finding only when our render of the rewritten request is exactly what the engine gave.
import { stringifyJson } from "../chat/json.ts";
import type { ChatRequest } from "../chat/request.ts";
import { isJsonArray, isJsonObject, orderedEntries, orderedObject, type JsonObject } from "../jinja/json.ts";
import { quote } from "../jinja/visible.ts";
import {
  isTextPart,
  mapMessages,
  withObjectArguments,
  withStringArguments,
  withTextParts,
} from "../conversation/messages.ts";

export interface Rewrite {
  /** Follows the engine's name in a sentence. */
  readonly does: string;
  readonly apply: (request: ChatRequest, now: Date) => ChatRequest;
  /** For an engine that goes on writing after the template: the text that it ends with, from the original request. */
  readonly ending?: (request: ChatRequest) => string;
}

export const READS_JSON_AS_JAVASCRIPT: Rewrite = {
  does: "reads JSON as JavaScript does (1.0 becomes 1)",
  apply: (request) => JSON.parse(stringifyJson(request)) as ChatRequest,
};

export const PARSES_ARGUMENTS: Rewrite = { does: "parses tool arguments into objects", apply: withObjectArguments };

export const STRINGIFIES_ARGUMENTS: Rewrite = { does: "passes tool arguments as strings", apply: withStringArguments };

export const EMPTIES_NULL_CONTENT = ofMessages('turns missing content into ""', (message) => ({
  ...message,
  content: message["content"] ?? "",
}));

export const RENAMES_DEVELOPER = ofMessages("turns the developer role into system", (message) =>
  message["role"] === "developer" ? { ...message, role: "system" } : message,
);

export const WRAPS_STRINGS: Rewrite = { does: "wraps string content in a text part", apply: withTextParts };

export const DROPS_EMPTY_CALLS = ofMessages("drops an empty tool_calls", (message) => {
  const calls = message["tool_calls"];
  return isJsonArray(calls) && calls.length > 0 ? message : { ...message, tool_calls: undefined };
});

export const DROPS_EMPTY_TOOLS: Rewrite = {
  does: "drops an empty list of tools",
  apply: (request) => (request.tools?.length === 0 ? { ...request, tools: null } : request),
};

export function ofMessages(does: string, edit: (message: JsonObject) => JsonObject): Rewrite {
  return { does, apply: (request) => mapMessages(request, edit) };
}

/** `edit` is given each tool's function and returns the whole tool. */
export function ofTools(does: string, edit: (definition: JsonObject) => JsonObject): Rewrite {
  const editTool = (tool: JsonObject): JsonObject => (isJsonObject(tool["function"]) ? edit(tool["function"]) : tool);
  return { does, apply: (request) => (request.tools ? { ...request, tools: request.tools.map(editTool) } : request) };
}

export function keepsMessageKeys(keys: readonly string[]): Rewrite {
  return ofMessages(`keeps only ${keys.join(", ")} of a message`, (message) =>
    orderedObject(orderedEntries(message).filter(([key]) => keys.includes(key))),
  );
}

export function joinsTextParts(separator: string): Rewrite {
  return ofMessages(`joins text parts with ${quote(separator)}`, (message) => {
    const parts = message["content"];
    if (!isJsonArray(parts) || !parts.every(isTextPart)) return message;
    return { ...message, content: parts.map(({ text }) => text).join(separator) };
  });
}

export function setsVariables(does: string, variables: (now: Date) => JsonObject): Rewrite {
  return {
    does,
    apply: (request, now) => ({
      ...request,
      chat_template_kwargs: { ...variables(now), ...request.chat_template_kwargs },
    }),
  };
}

/** Joins each message to the one before it, where `joins` says so and both are plain text. */
export function mergesMessages(
  does: string,
  separator: string,
  joins: (earlier: JsonObject, later: JsonObject) => boolean,
): Rewrite {
  function apply(request: ChatRequest): ChatRequest {
    const messages: JsonObject[] = [];
    for (const message of request.messages) {
      const earlier = messages.at(-1) ?? {};
      const [first, second] = [earlier["content"], message["content"]];
      if (typeof first === "string" && typeof second === "string" && joins(earlier, message)) {
        messages.splice(-1, 1, { ...message, content: first + separator + second });
      } else messages.push(message);
    }
    return { ...request, messages };
  }
  return { does, apply };
}
