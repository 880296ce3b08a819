import { describeTextDifference } from "../../../probe/difference.ts";
import { printedAt, type Rule } from "../rule.ts";
import { kindOf, named } from "../wording.ts";

export const fieldAltered: Rule = {
  id: "field-altered",
  severity: "medium",
  repair: "Print the text as it is given, without cutting or rewriting it.",
  inPrompt: (rendering) =>
    rendering.fields.flatMap((field) => {
      const range = rendering.fate(field) === "altered" ? rendering.rangeOf(field) : undefined;
      if (!range) return [];
      const difference = describeTextDifference(field.text, rendering.text.slice(range.start, range.end));
      const message = `${named(rendering, field)} is rewritten at ${difference}`;
      return [{ message, key: kindOf(rendering, field), site: printedAt(rendering, range.start) }];
    }),
};
