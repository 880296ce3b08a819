import { textIn, type Draft, type DraftObject } from "../draft.ts";
import { Given } from "../body.ts";
import { hasRole, isParts, strictJson, type Shaped } from "./messages.ts";

/**
 * For templates that read results from `tool_responses`: calls, their results and the answer that follows become one
 * message. Results are matched to calls by position, and the text beside the calls is lost.
 */
export function withResultsInCalls(messages: readonly Shaped[]): Shaped[] {
  const merged: Shaped[] = [];
  let next = 0;
  for (let message = messages[next++]; message; message = messages[next++]) {
    const { role, tool_calls: calls, reasoning_content } = message;
    if (!calls || !hasRole(message, "assistant")) {
      merged.push(message);
      continue;
    }
    const results: DraftObject[] = [];
    for (; hasRole(messages[next], "tool"); next++) {
      const result = messages[next] as Shaped;
      const name = calls[results.length]?.function.name ?? result.tool_call_id ?? "";
      results.push({ name, response: responseIn(result) });
    }
    const content = isAnswer(messages[next]) ? messages[next++]?.content : undefined;
    merged.push({
      role,
      tool_calls: calls,
      tool_responses: results.length > 0 ? results : undefined,
      content,
      reasoning_content,
    });
  }
  return merged;
}

function isAnswer(message: Shaped | undefined): boolean {
  const content = message?.content ?? "";
  return hasRole(message, "assistant") && !message?.tool_calls && (isParts(content) || textIn(content) !== "");
}

/** Text that is JSON is parsed. */
function responseIn({ content = "" }: Shaped): Draft {
  const json = isParts(content) ? undefined : strictJson(textIn(content));
  if (json === undefined) return content;
  return content instanceof Given ? content.as(json) : json;
}
