import type { Field } from "../../../conversation/fields.ts";
import type { Rendering } from "../../../probe/rendering.ts";
import { printedAt } from "../../../probe/blame.ts";
import { aboutField, kindOf } from "../wording.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";
import { chatml, SOUND } from "../../example.ts";

export const fieldDoubled = defineRule<ContractSearch>({
  check: "contract",
  id: "field-doubled",
  severity: "high",
  since: 1,
  finds: "A message or a tool's definition that is printed twice.",
  why: "It costs tokens, and the model was not trained on it.",
  repair: "Print it in one place only. A message that is printed before the loop must be skipped inside it.",
  faulty: { template: chatml({ start: "{{ messages[0].content }}" }) },
  sound: SOUND,
  inPrompt(rendering) {
    const repeated = rendering.fields.filter((field) => isRepeated(field, rendering));
    const has = (kind: Field["kind"]): boolean => repeated.some((field) => field.kind === kind);
    // Formats repeat a tool's description or its parameters' on purpose, but not the whole definition.
    return repeated
      .filter(({ kind }) => kind !== "schema" && (kind !== "tool" || has("schema")))
      .map((field) => ({
        ...aboutField(rendering, field, "is printed more than once"),
        key: kindOf(rendering, field),
        site: printedAt(rendering, rendering.spansOf(field).at(-1)?.start ?? 0),
      }));
  },
});

/** Names are rightly repeated: beside a result, in a list of required parameters. */
function isRepeated(field: Field, rendering: Rendering): boolean {
  const spans = rendering.spansOf(field);
  if (
    spans.length === 0 ||
    field.key ||
    field.kind === "call" ||
    (field.kind === "tool" && field.path.at(-1) === "name")
  )
    return false;
  const printed = spans.map(({ start, end }) => rendering.text.slice(start, end)).join("");
  if (printed.length <= field.text.length) return false;
  const text = field.text.trim();
  return [text, JSON.stringify(text).slice(1, -1)].some((spelling) => printed.split(spelling).length > 2);
}
