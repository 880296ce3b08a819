import { answerTo } from "../../../guards/history/structure.ts";
import { defineRule } from "../../rule.ts";
import { auditing, type TrafficSearch } from "../rule.ts";
import { calling, toolCall, toolResult, user } from "../../../conversation/builders.ts";
import type { Json } from "../../../jinja/json.ts";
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
    let unanswered: (Json | undefined)[] = [];
    let mayHaveCalled = false;
    for (const [index, message] of messages.entries()) {
      const { role, content } = message;
      if (role === "tool") {
        const position = answerTo(message, unanswered);
        if (position === -1 && !(mayHaveCalled && message["tool_call_id"] == null))
          return { message: "a tool result answers no call", detail: `messages[${index}] answers no call` };
        if (position !== -1) unanswered.splice(position, 1);
      } else if (role === "assistant") {
        const calls = callsOf(message);
        // A result may come late, but only its id can show that.
        unanswered = [
          ...calls.map((call) => valueAt(call, ["id"])),
          ...unanswered.filter((id) => id != null && messages[index + 1]?.["tool_call_id"] != null),
        ];
        mayHaveCalled = calls.length === 0 && typeof content === "string" && CALL_AS_TEXT.test(content);
      } else mayHaveCalled = false;
    }
    return undefined;
  },
});

/** Some data sets write calls into the reply's text. */
const CALL_AS_TEXT = /^\s*[[{]|[<[][^\s<>[\]]{0,20}(?:tool|function)[^<>[\]]{0,40}[>\]]/i;
