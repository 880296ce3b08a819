import { chatml, type Example } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import type { Context, ContractSearch, Fault, NamedProbe } from "../rule.ts";
import { fieldsOf, type FieldKind } from "../../../conversation/fields.ts";
import { functionOf } from "../../../conversation/messages.ts";
import { stringifyJson } from "../../../chat/json.ts";
import { quote } from "../../../jinja/visible.ts";
import { printedAt } from "../../../probe/blame.ts";
import { withValue } from "../../../conversation/paths.ts";
import { answeredCall, areSwapped, type Answered } from "../../../conversation/results.ts";
import type { JsonPath } from "../../../jinja/json.ts";
import type { Range } from "../../../jinja/syntax/ast.ts";
import type { Rendering } from "../../../probe/rendering.ts";

/** The key of results that stand in each other's places. */
export const MISORDERED = "order";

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
  finds: "A tool result that is printed under the name or id of another call, or unlabelled in its place.",
  why: "The model takes one tool's answer for another's.",
  repair: "Label each result with the call whose `id` equals its `tool_call_id`.",
  faulty: labelling("ns.calls[-1]"),
  sound: labelling("(ns.calls | selectattr('id', 'eq', m.tool_call_id) | first)"),
  inPrompt(rendering, context, probe) {
    if (!rendering.request.messages.some(({ role }) => role === "tool")) return [];
    return [...wrongLabels(rendering), ...wrongPlaces(rendering, context, probe)];
  },
});

function wrongLabels(rendering: Rendering): Fault[] {
  const { request, text } = rendering;
  // A call's name and id are printed first as a part of the call. After that they are labels.
  const labels = fieldsOf(request)
    .filter(({ kind, path }) => kind === "call" || (kind === "id" && path[2] === "tool_calls"))
    .flatMap((field) =>
      rendering
        .spansOf(field)
        .slice(1)
        .map((span) => ({ field, span })),
    );
  if (labels.length === 0) return [];
  const ends = request.messages.flatMap((_, index) => rendering.messageRange(index)?.end ?? []);
  return request.messages.flatMap((_, index): Fault[] => {
    const call = answeredCall(request, index)?.call;
    const start = rendering.messageRange(index)?.start;
    if (!call || start === undefined || !rendering.messageRange(index - 1)) return [];
    // Results may be printed in another order than they came in.
    const from = ends.reduce((latest, end) => (end <= start ? Math.max(latest, end) : latest), 0);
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
}

/** With no label that tells two calls apart, a model takes the first result for the first call's. */
function wrongPlaces(rendering: Rendering, context: Context, probe: NamedProbe): Fault[] {
  const { request } = rendering;
  for (const first of request.messages.keys()) {
    for (let second = first + 1; request.messages[second]?.["role"] === "tool"; second++) {
      if (!areSwapped(request, first, second)) continue;
      const traced = withTexts(rendering, [first, second], context);
      const [start, next] = [traced.messageRange(first)?.start, traced.messageRange(second)?.start];
      if (start === undefined || next === undefined || next < start) continue;
      if (!areConfused(rendering, context, first, second)) continue;
      return [
        {
          message: `the result in messages[${first}] is printed before that of an earlier call (messages[${second}]), and nothing says which call each answers`,
          cause: "tool results are printed in another order than their calls, and nothing says which call each answers",
          key: MISORDERED,
          site: printedAt(traced, start),
          repair: "Put results in the order of their calls, by `tool_call_id`, in the client or in the template.",
          // Most formats rely on the order, so a scan's own samples tell nothing. A repair's proof has no samples.
          ownOnly: context.samples.includes(probe),
        },
      ];
    }
  }
  return [];
}

/** An empty result or a number leaves no trace, so a text in its place shows where it is printed. */
function withTexts(rendering: Rendering, results: readonly number[], { prober }: Context): Rendering {
  const untraced = results.filter((index) => !rendering.messageRange(index));
  if (untraced.length === 0) return rendering;
  const request = untraced.reduce(
    (changed, index) => withValue(changed, ["messages", index, "content"], `Result ${index}`),
    rendering.request,
  );
  return prober.send(request).rendering ?? rendering;
}

/** A label may be computed, as a call's number is, so this asks whether the prompt depends on the results' ids. */
function areConfused(rendering: Rendering, { prober }: Context, first: number, second: number): boolean {
  const { request } = rendering;
  const [one, other] = [answeredCall(request, first), answeredCall(request, second)];
  if (!one || !other) return false;
  const fields = fieldsOf(request);
  const callPath = ({ message, position }: Answered): JsonPath => ["messages", message, "tool_calls", position];
  const printed = (kind: FieldKind, owner: JsonPath): Range | undefined =>
    rendering.rangeOf(
      fields.find((field) => field.kind === kind && owner.every((step, at) => field.path[at] === step)),
    );
  // A call that is lost is another rule's finding.
  if (![one, other].every((each) => printed("call", callPath(each)))) return false;
  const differ = functionOf(one.call)["name"] !== functionOf(other.call)["name"];
  if (differ && [first, second].some((index) => printed("name", ["messages", index]))) return false;
  const idOf = (index: number): JsonPath => ["messages", index, "tool_call_id"];
  const exchanged = withValue(withValue(request, idOf(first), other.call["id"]), idOf(second), one.call["id"]);
  return prober.renderer.text(exchanged) === prober.renderer.text(request);
}
