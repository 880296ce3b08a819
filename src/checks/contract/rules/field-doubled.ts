import type { Field } from "../../profile/fields.ts";
import type { Rendering } from "../../profile/rendering.ts";
import { printedAt, type Rule } from "../rule.ts";
import { kindOf, named } from "../wording.ts";

export const fieldDoubled: Rule = {
  id: "field-doubled",
  severity: "high",
  repair: "Print it in one place only. A message that is printed before the loop must be skipped inside it.",
  inPrompt: (rendering) =>
    rendering.fields.flatMap((field) => {
      const again = secondPrinting(field, rendering);
      if (again === undefined) return [];
      const message = `${named(rendering, field)} is printed more than once`;
      return [
        {
          message,
          key: kindOf(rendering, field),
          site: printedAt(rendering, again),
          ...(field.kind === "tool" && { severity: "medium" as const }),
        },
      ];
    }),
};

/** Names are rightly repeated: beside a result, in a list of required parameters. */
function secondPrinting(field: Field, rendering: Rendering): number | undefined {
  const spans = rendering.spansOf(field);
  if (spans.length < 2 || field.key || field.kind === "schema" || field.path.at(-1) === "name") return undefined;
  const printed = spans.map(({ start, end }) => rendering.text.slice(start, end)).join("");
  const text = field.text.trim();
  const repeats = [text, JSON.stringify(text).slice(1, -1)].some((spelling) => printed.split(spelling).length > 2);
  return repeats ? spans.at(-1)?.start : undefined;
}
