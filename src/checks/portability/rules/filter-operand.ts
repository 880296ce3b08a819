import { DICTS, LISTS } from "../kinds.ts";
import { HUGGINGFACE, isText, LLAMA, OTHER_PROMPT, type Hazard, type PortabilitySearch } from "../rule.ts";
import { defineRule } from "../../rule.ts";

const LIST_FILTERS = new Set(["first", "last", "list", "reverse", "join"]);
const TEXT_FILTERS = new Set(["trim", "upper", "lower"]);

export const filterOperand = defineRule<PortabilitySearch>({
  check: "portability",
  id: "filter-operand",
  severity: "medium",
  since: 1,
  finds: "A filter on a kind of value that another engine does not take.",
  why: OTHER_PROMPT,
  repair: "Test the value's kind first, or slice it.",
  faulty: { template: "{{ bos_token | first }}" },
  sound: { template: "{{ bos_token[:1] }}" },
  inNode(node, context) {
    if (node.type !== "Filter") return undefined;
    const { mayBe, mustBe } = context;
    const { name, operand, nameRange: at } = node;
    const failsOn = (what: string, targets: Hazard["targets"], rewrite: string): Hazard => ({
      targets,
      problem: `the filter "${name}" fails on ${what}`,
      rewrite,
      at,
    });
    if (name === "default" && node.args.positional.length === 1 && mayBe(operand, "none")) {
      const problem = 'the filter "default" replaces none too';
      return { targets: [LLAMA], problem, rewrite: "Write `x if x is defined else y`.", rare: true, at };
    }
    if (name === "tojson") return operand.type === "Tuple" && failsOn("a tuple", [HUGGINGFACE], "Write a list.");
    if (TEXT_FILTERS.has(name)) {
      const isOther = mayBe(operand, ...DICTS, ...LISTS, "number") || mustBe(operand, "none");
      return isOther && failsOn("anything but a string", [HUGGINGFACE], "Ask `is string` first.");
    }
    if (!LIST_FILTERS.has(name)) return undefined;
    if (mayBe(operand, ...DICTS)) return failsOn("a dict", [HUGGINGFACE, LLAMA], `Write \`x.keys() | ${name}\`.`);
    const slice = "Slice it: `text[:1]`, `text[-1:]`, `text[::-1]`.";
    return isText(operand, context) && failsOn("a string", name === "join" ? [LLAMA] : [HUGGINGFACE, LLAMA], slice);
  },
});
