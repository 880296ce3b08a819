import { describeTextDifference } from "../../../probe/difference.ts";
import { printedAt } from "../../../probe/blame.ts";
import { aboutField, kindOf } from "../wording.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";
import { chatml, SOUND } from "../../example.ts";

export const fieldAltered = defineRule<ContractSearch>({
  check: "contract",
  id: "field-altered",
  severity: "medium",
  since: 1,
  finds: "Text that is cut or rewritten.",
  why: "The model answers something that was not said.",
  repair: "Print the text as it is given, without cutting or rewriting it.",
  faulty: { template: chatml({ content: "{{ m.content | string | truncate(100) }}" }) },
  sound: SOUND,
  inPrompt: (rendering) =>
    rendering.fields.flatMap((field) => {
      const range = rendering.fate(field) === "altered" ? rendering.rangeOf(field) : undefined;
      if (!range) return [];
      const difference = describeTextDifference(field.text, rendering.text.slice(range.start, range.end));
      const wording = aboutField(rendering, field, "is rewritten", ` at ${difference}`);
      return [{ ...wording, key: kindOf(rendering, field), site: printedAt(rendering, range.start) }];
    }),
});
