import type { Adapter } from "../adapter.ts";
import { Endpoint } from "../http.ts";
import {
  DROPS_EMPTY_CALLS,
  EMPTIES_NULL_CONTENT,
  joinsTextParts,
  keepsMessageKeys,
  mergesMessages,
  ofMessages,
  ofTools,
  PARSES_ARGUMENTS,
  RENAMES_DEVELOPER,
  WRAPS_STRINGS,
  type Rewrite,
} from "../rewrites.ts";
import type { ServerSettings } from "../settings.ts";
import { askOpenAiServer } from "./openai.ts";
import { versionAt } from "./server.ts";

/** Releases differ in which of the two they read, and give the template both. */
const BOTH_REASONING_FIELDS = ofMessages("passes reasoning as both reasoning and reasoning_content", (message) => {
  const reasoning = message["reasoning"] ?? message["reasoning_content"];
  return reasoning == null ? message : { ...message, reasoning, reasoning_content: reasoning };
});

const REWRITES: readonly Rewrite[] = [
  keepsMessageKeys(["role", "content", "reasoning", "reasoning_content", "name", "tool_call_id", "tool_calls"]),
  BOTH_REASONING_FIELDS,
  EMPTIES_NULL_CONTENT,
  DROPS_EMPTY_CALLS,
  joinsTextParts("\n"),
  RENAMES_DEVELOPER,
  mergesMessages("merges system messages", "\n\n", (a, b) => a["role"] === "system" && b["role"] === "system"),
  WRAPS_STRINGS,
  PARSES_ARGUMENTS,
  ofTools(
    "keeps only a tool's name, description and parameters",
    ({ name, description = null, parameters = null }) => ({
      type: "function",
      function: { name, description, parameters },
    }),
  ),
];

export const runVllm: Adapter<ServerSettings> = async (task) => {
  const endpoint = new Endpoint(task.settings);
  const results = await askOpenAiServer(task, endpoint, {
    prefix: "",
    textKey: "prompt",
    obstacle: () => undefined,
    prepare: (request) => BOTH_REASONING_FIELDS.apply(request, new Date()),
  });
  return { version: await versionAt(endpoint, "/version"), results, rewrites: REWRITES };
};
