import { describeTextDifference } from "../../../probe/difference.ts";
import { mentionOf, printedAt } from "../../../probe/blame.ts";
import { aboutField, kindOf } from "../wording.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { chatml, SOUND } from "../../example.ts";
import { cutText } from "../../../probe/fate.ts";
import { markersOf } from "../../../conversation/markers.ts";
import { quote } from "../../../jinja/visible.ts";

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
  inPrompt: (rendering, _, { own }) =>
    rendering.fields.flatMap((field): Fault[] => {
      const fate = rendering.fate(field);
      const range = rendering.rangeOf(field);
      const key = kindOf(rendering, field);
      if (fate === "altered" && range) {
        const difference = describeTextDifference(field.text, rendering.text.slice(range.start, range.end));
        return [
          {
            ...aboutField(rendering, field, "is rewritten", ` at ${difference}`),
            key,
            site: printedAt(rendering, range.start),
          },
        ];
      }
      const cut = own && fate === "intact" ? cutText(field, rendering) : undefined;
      if (cut === undefined) return [];
      const site = mentionOf(rendering, ...markersOf(field.text), "content");
      return [
        {
          ...aboutField(rendering, field, "is cut", `: ${quote(cut)} never reaches the prompt`),
          key: `${key} cut`,
          since: 2,
          site,
        },
      ];
    }),
});
