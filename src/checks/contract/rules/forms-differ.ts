import { describeTextDifference, firstDifference } from "../../../probe/difference.ts";
import { asking, say } from "../../../conversation/builders.ts";
import { REASONING_SAMPLES, SAMPLES } from "../../../conversation/samples.ts";
import type { Rendering } from "../../../probe/rendering.ts";
import { pythonSpellings } from "../../../probe/spelling.ts";
import { printedAt } from "../../../probe/blame.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";
import { chatml } from "../../example.ts";

/** Each form, in two parts of which the second names the cause, and the usual form that means the same. */
const EQUIVALENTS = [
  ["null ", "content beside a call", SAMPLES.nullContent, "empty content", SAMPLES.result],
  ["absent ", "content beside a call", SAMPLES.absentContent, "empty content", SAMPLES.result],
  ["an empty ", "tool_calls", SAMPLES.emptyCalls, "none", SAMPLES.dialogue],
  ["a null ", "tool_calls", SAMPLES.nullCalls, "none", SAMPLES.dialogue],
  ["null ", "reasoning", REASONING_SAMPLES.nullReasoning, "none", SAMPLES.dialogue],
  ["an empty ", "list of tools", SAMPLES.noTools, "none", SAMPLES.plain],
  ["", "one text part", SAMPLES.onePart, "a string", asking(say("user", "Any trains"))],
  ["", "a result as one text part", SAMPLES.resultParts, "a string", SAMPLES.result],
  ["", "a call's arguments as a JSON string", SAMPLES.stringArguments, "an object", SAMPLES.result],
] as const;

export const formsDiffer = defineRule<ContractSearch>({
  check: "contract",
  id: "forms-differ",
  severity: "medium",
  since: 1,
  finds:
    "Inputs that mean the same and render differently: null and empty, a string and one text part, arguments and their JSON.",
  why: "The prompt depends on which client sent the request.",
  repair: "Treat both forms alike, or have the application always send the second.",
  faulty: { template: chatml({ start: "{% if tools is not none %}Tools:\n{% endif %}" }) },
  sound: { template: chatml({ start: "{% if tools %}Tools:\n{% endif %}" }) },
  inTemplate: ({ prober }) =>
    EQUIVALENTS.flatMap(([which, form, conversation, usualForm, usualConversation]) => {
      const variant = prober.render(conversation);
      if (!variant || hasOwnFault(variant) || (conversation === SAMPLES.noTools && prober.dialect.tools)) return [];
      const { chat_template_kwargs: variables = null } = variant.request;
      const usual = variables
        ? prober.send({ ...prober.spell(usualConversation), chat_template_kwargs: variables }).rendering
        : prober.render(usualConversation);
      if (!usual || usual.copy !== variant.copy || hasOwnFault(usual) || usual.text === variant.text) return [];
      const onlyLayout = usual.text.replaceAll(/\s/g, "") === variant.text.replaceAll(/\s/g, "");
      return [
        {
          message: `${which}${form} does not render as ${usualForm} does, at ${describeTextDifference(usual.text, variant.text)}`,
          key: form,
          site: printedAt(variant, firstDifference(usual.text, variant.text)),
          request: variant.request,
          ...(onlyLayout && { severity: "low" as const }),
        },
      ];
    }),
});

/** Another rule names such a difference more exactly. */
function hasOwnFault(rendering: Rendering): boolean {
  const damaged = rendering.fields.some((field) => field.message !== undefined && rendering.fate(field) !== "intact");
  return damaged || pythonSpellings(rendering).length > 0;
}
