import type { Expression } from "../../../jinja/syntax/ast.ts";
import { DICTS, LISTS } from "../kinds.ts";
import { HUGGINGFACE, LLAMA, OTHER_PROMPT, type Context, type Hazard, type PortabilitySearch } from "../rule.ts";
import { defineRule } from "../../rule.ts";

const rewrite = "Print it with `| tojson`, or spell it out: `x if x is string else x | tojson`.";

function hazardOf(value: Expression, how: "printed" | "joined with ~", { mayBe, mustBe }: Context): Hazard | false {
  const differs = (what: string, onLlama: boolean): Hazard => ({
    targets: onLlama ? [HUGGINGFACE, LLAMA] : [HUGGINGFACE],
    problem: `${what} that is ${how} does not come out as in Python`,
    rewrite,
    at: value,
  });
  if (mayBe(value, ...DICTS, ...LISTS)) return differs("a dict or list", how === "printed");
  if (mayBe(value, "boolean")) return differs("a boolean", false);
  // A variable that starts as none and is set later is seldom still none when it is printed.
  return mustBe(value, "none") && differs("none", true);
}

export const printedValue = defineRule<PortabilitySearch>({
  check: "portability",
  id: "printed-value",
  severity: "medium",
  since: 1,
  finds: "A dict, list, boolean or none that is printed as it is.",
  why: OTHER_PROMPT,
  repair: "Print it with `tojson`.",
  faulty: { template: "{{ tools }}" },
  sound: { template: "{{ tools | tojson }}" },
  inNode(node, context) {
    if (node.type === "Output") return hazardOf(node.value, "printed", context);
    if (node.type === "Concat") return node.parts.map((part) => hazardOf(part, "joined with ~", context));
    if (node.type !== "Filter" || node.name !== "string") return undefined;
    return (
      context.mayBe(node.operand, ...DICTS, ...LISTS, "boolean", "none", "unknown") && {
        targets: [HUGGINGFACE],
        problem: 'the filter "string" fails on a dict or none, and writes a list or boolean as JSON',
        rewrite,
      }
    );
  },
});
