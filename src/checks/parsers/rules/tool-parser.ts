import { chatml } from "../../example.ts";
import { defineRule } from "../../rule.ts";

const CALLING = chatml({
  content:
    "{{ m.content }}{% for call in m.tool_calls or [] %}<tool_call>{{ call.function | tojson }}</tool_call>{% endfor %}",
});

export const toolParser = defineRule({
  check: "expect",
  id: "tool-parser",
  severity: "high",
  since: 1,
  finds: "The configured `tool_parser` does not read back the calls that the template writes.",
  why: "The server then returns a call as plain text, or with the wrong name or arguments.",
  repair: "Start the server with a parser that fits and name it in `tool_parser`, or correct the template.",
  faulty: { template: CALLING, config: { tool_parser: "pythonic" } },
  sound: { template: CALLING, config: { tool_parser: "hermes" } },
});
