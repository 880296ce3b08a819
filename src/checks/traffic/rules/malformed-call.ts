import { defineRule } from "../../rule.ts";
import { auditing, type TrafficSearch } from "../rule.ts";
import { calling, toolCall, user } from "../../../conversation/builders.ts";
import { functionOf, isTrained } from "../../../conversation/messages.ts";
import { callsOf } from "../../../guards/history/entry.ts";
import { readJson } from "../../../chat/json.ts";
import { isJsonObject } from "../../../jinja/json.ts";

export const malformedCall = defineRule<TrafficSearch>({
  check: "contract",
  id: "malformed-call",
  severity: "high",
  since: 2,
  finds: "In an audit, a call with no name or, for training, one whose arguments are no JSON object.",
  why: "The model copies the calls that it reads, and no parser accepts such a one.",
  repair: "Give each call a `function` with a `name`, and its `arguments` as an object or the JSON text of one.",
  faulty: auditing([user("Hi"), calling(toolCall("1", "", {}))]),
  sound: auditing([user("Hi"), calling(toolCall("1", "f", {}))]),
  inRequest({ messages }, { training }) {
    for (const [index, message] of messages.entries()) {
      for (const call of callsOf(message)) {
        const { name, custom, arguments: values } = functionOf(call);
        const detail = `it is in messages[${index}]`;
        if (!name && !custom) return { message: "a call has no name", detail };
        if (training && isTrained(message) && typeof values === "string" && !isJsonObject(readJson(values || "{}")))
          return { message: "the arguments of a call that is trained are no JSON object", detail };
      }
    }
    return undefined;
  },
});
