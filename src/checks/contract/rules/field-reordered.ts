import type { Field } from "../../../conversation/fields.ts";
import { areSwapped } from "../../../conversation/results.ts";
import { printedAt } from "../../../probe/blame.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { kindOf, named } from "../wording.ts";
import { defineRule } from "../../rule.ts";

export const fieldReordered = defineRule<ContractSearch>({
  check: "contract",
  id: "field-reordered",
  severity: "medium",
  since: 1,
  finds: "Messages, parts or calls that are printed out of order.",
  why: "The model reads another conversation than the one that took place.",
  repair: "Print messages, and their parts and calls, in the order in which they are given.",
  faulty: { template: "{% for m in messages | reverse %}{{ m.content }}{% endfor %}" },
  sound: { template: "{% for m in messages %}{{ m.content }}{% endfor %}" },
  inPrompt(rendering) {
    // Where the opening instructions go is the model's own format, and a fact of the profile.
    const first = rendering.request.messages.findIndex(({ role }) => role !== "system" && role !== "developer");
    const printed = rendering.fields.flatMap((field) => {
      const ordered =
        field.kind === "call" || ((field.kind === "content" || field.kind === "reasoning") && !field.nested);
      const start = ordered && (field.message ?? -1) >= first ? rendering.spansOf(field)[0]?.start : undefined;
      return start === undefined ? [] : [{ field, start }];
    });
    let latest = printed[0];
    for (const current of printed) {
      if (latest && current.start < latest.start && mustPrecede(latest.field, current.field)) {
        // Results may be put in the order of their calls.
        if (areSwapped(rendering.request, latest.field.message ?? 0, current.field.message ?? 0)) continue;
        const message = `${named(rendering, current.field)} is printed before ${named(rendering, latest.field)}`;
        const fault: Fault = {
          message,
          cause: `${kindOf(rendering, current.field)} is printed before ${kindOf(rendering, latest.field)}`,
          key: kindOf(rendering, current.field),
          site: printedAt(rendering, current.start),
        };
        return [fault];
      }
      if (!latest || current.start > latest.start) latest = current;
    }
    return [];
  },
});

/** Within a message, formats differ on whether its text or its calls come first. */
function mustPrecede(earlier: Field, later: Field): boolean {
  return (
    earlier.message !== later.message ||
    earlier.kind === later.kind ||
    (earlier.kind === "reasoning" && later.kind === "call")
  );
}
