import { chatml, type Example } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { fieldsOf, listAt } from "../../../conversation/fields.ts";
import { functionOf } from "../../../conversation/messages.ts";
import { stringifyJson } from "../../../chat/json.ts";
import { quote } from "../../../jinja/visible.ts";
import { printedAt } from "../../../probe/blame.ts";
import type { ChatRequest } from "../../../chat/request.ts";
import { isJsonObject, type JsonObject } from "../../../jinja/json.ts";

const labelling = (label: string): Example => ({
  template: chatml({
    start: "{% set ns = namespace(calls=[]) %}",
    content: `{% for c in m.tool_calls or [] %}{% set ns.calls = ns.calls + [c] %}{{ c.function | tojson }}{% endfor %}{% if m.role == 'tool' %}{{ ${label}.function.name }}: {% endif %}{{ m.content }}`,
  }),
});

export const resultMislabelled = defineRule<ContractSearch>({
  check: "contract",
  id: "result-mislabelled",
  severity: "high",
  since: 2,
  finds: "A tool result that is printed under the name or id of another call.",
  why: "The model takes one tool's answer for another's.",
  repair: "Label each result with the call whose `id` equals its `tool_call_id`.",
  faulty: labelling("ns.calls[-1]"),
  sound: labelling("(ns.calls | selectattr('id', 'eq', m.tool_call_id) | first)"),
  inPrompt(rendering) {
    const { request, text } = rendering;
    if (!request.messages.some(({ role }) => role === "tool")) return [];
    // A call's name and id are printed first as a part of the call. After that they are labels.
    const labels = fieldsOf(request)
      .filter(({ kind, path }) => kind === "call" || (kind === "id" && path[2] === "tool_calls"))
      .flatMap((field) =>
        rendering
          .spansOf(field)
          .slice(1)
          .map((span) => ({ field, span })),
      );
    return request.messages.flatMap((_, index): Fault[] => {
      const call = answeredCall(request, index);
      const start = rendering.messageRange(index)?.start;
      if (!call || start === undefined) return [];
      const from = rendering.messageRange(index - 1)?.end ?? start;
      const own = [call["id"], functionOf(call)["name"]];
      const wrong = labels.find(
        ({ field, span }) =>
          from <= span.start &&
          span.end <= start &&
          text.slice(span.start, span.end) === field.text &&
          !own.includes(field.text),
      );
      if (!wrong) return [];
      return [
        {
          message: `the result in messages[${index}] answers ${stringifyJson(own[1])}, but is labelled ${quote(wrong.field.text)}`,
          cause: "a tool result is labelled with another call",
          key: "",
          site: printedAt(rendering, wrong.span.start),
        },
      ];
    });
  },
});

/** The nearest earlier call with the result's id, since logs reuse ids. */
function answeredCall({ messages }: ChatRequest, index: number): JsonObject | undefined {
  const id = messages[index]?.["tool_call_id"];
  for (let at = index - 1; at >= 0 && id != null; at--) {
    const call = listAt(messages[at]?.["tool_calls"])
      .filter(isJsonObject)
      .find((each) => each["id"] === id);
    if (call) return call;
  }
  return undefined;
}
