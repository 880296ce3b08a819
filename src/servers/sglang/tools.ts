import type { Given } from "../body.ts";
import type { DraftObject } from "../draft.ts";
import { toolChoiceOf } from "../openai.ts";

const FUNCTION_KEYS = ["description", "name", "parameters", "strict", "defer_loading"];

/** The tools that `tool_choice` leaves on offer. */
export function offeredTools(body: Given): DraftObject[] | undefined {
  const given = body.get("tools").optional()?.items() ?? [];
  const tools = given.map(toolOf);
  const choice = toolChoiceOf(body);
  if ("name" in choice)
    return tools.filter((_, index) => given[index]?.get("function").get("name").value === choice.name);
  if (choice.mode === "required" && tools.length === 0) body.get("tool_choice").refuse('needs "tools"');
  return choice.mode === "none" || tools.length === 0 ? undefined : tools;
}

/** A function's keys keep their order, and those that it lacks follow as null. */
export function toolOf(tool: Given): DraftObject {
  const definition = tool.get("function").object();
  const deferred = tool.get("defer_loading").optional();
  const known = Object.fromEntries(definition.entries().filter(([key]) => FUNCTION_KEYS.includes(key)));
  return {
    type: tool.get("type").optional()?.string() ?? "function",
    function: {
      ...known,
      description: definition.get("description").optional()?.string() ?? null,
      name: definition.get("name").string(),
      parameters: definition.get("parameters").optional() ?? null,
      strict: definition.get("strict").optional(),
      defer_loading: definition.get("defer_loading").optional() ?? deferred,
    },
    defer_loading: deferred ?? null,
  };
}
