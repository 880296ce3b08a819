import { answerTo } from "../../../guards/history/structure.ts";
import { defineRule } from "../../rule.ts";
import { auditing, type TrafficSearch } from "../rule.ts";
import { calling, toolCall, toolResult, user } from "../../../conversation/builders.ts";
import { isJsonArray, type Json, type JsonObject } from "../../../jinja/json.ts";
import { callsOf } from "../../../guards/history/entry.ts";
import { valueAt } from "../../../conversation/paths.ts";

export const resultWithoutCall = defineRule<TrafficSearch>({
  check: "contract",
  id: "result-without-call",
  severity: "high",
  since: 2,
  finds: "In an audit, a tool result that answers no earlier call.",
  why: "The model reads the answer to a question that it never asked.",
  repair: "Keep each call with its result when history is trimmed, and give the result its `tool_call_id`.",
  faulty: auditing([user("Hi"), toolResult("1", "f", "Yes")]),
  sound: auditing([user("Hi"), calling(toolCall("1", "f", {})), toolResult("1", "f", "Yes")]),
  inRequest({ messages }) {
    const unanswered: (Json | undefined)[] = [];
    // A result may come late, but only its id can show that.
    const overdue: (Json | undefined)[] = [];
    let mayHaveCalled = false;
    for (const [index, message] of messages.entries()) {
      const { role, content } = message;
      if (role === "tool") {
        for (const id of idsOf(message)) {
          const isAnswer =
            taken(unanswered, answerTo({ tool_call_id: id }, unanswered)) ||
            (id == null ? mayHaveCalled : taken(overdue, overdue.lastIndexOf(id)));
          if (!isAnswer)
            return { message: "a tool result answers no call", detail: `messages[${index}] answers no call` };
        }
      } else if (role === "assistant") {
        const calls = callsOf(message);
        if (messages[index - 1]?.["role"] !== "assistant") overdue.push(...unanswered.splice(0));
        unanswered.push(...calls.map((call) => valueAt(call, ["id"])));
        mayHaveCalled = calls.length === 0 && typeof content === "string" && CALL_AS_TEXT.test(content);
      } else mayHaveCalled = false;
    }
    return undefined;
  },
});

/** SWE-agent writes a list. */
function idsOf({ tool_call_id: id, tool_call_ids: ids }: JsonObject): readonly (Json | undefined)[] {
  return id == null && isJsonArray(ids) && ids.length > 0 ? ids : [id];
}

const taken = (ids: unknown[], position: number): boolean => position !== -1 && ids.splice(position, 1).length > 0;

/** Some data sets write calls into the reply's text: as JSON, as Python, or between tags. */
const CALL_AS_TEXT =
  /^\s*[[{][^]*?["'](?:name|tool\w*|function|action)["']|^\s*\[[\w .-]+\(|[<[][^\s<>[\]]{0,20}(?:tool|function)[^<>[\]]{0,40}[>\]]/i;
