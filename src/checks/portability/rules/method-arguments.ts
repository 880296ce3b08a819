import { ALL, HUGGINGFACE, LLAMA, OTHER_PROMPT, textOf, type Hazard, type PortabilitySearch } from "../rule.ts";
import type { Arguments } from "../../../jinja/syntax/ast.ts";
import { defineRule } from "../../rule.ts";

function hazardOf(name: string, { positional, keywords }: Arguments): Hazard | false {
  const [first] = positional;
  const isNone = first?.type === "Constant" && first.value === null;
  switch (name) {
    case "strip":
    case "lstrip":
    case "rstrip":
      return (
        first !== undefined &&
        !isNone && {
          targets: [HUGGINGFACE],
          problem: `"${name}" ignores its argument and removes all whitespace`,
          rewrite: `Write \`${name}()\` if all whitespace may go. Otherwise test with \`startswith\` or \`endswith\`, and slice.`,
          rare: textOf(first)?.trim() === "",
        }
      );
    case "startswith":
    case "endswith":
      if (positional.length > 1) {
        const problem = `"${name}" ignores or refuses a position`;
        return { targets: ALL, problem, rewrite: "Slice the text first." };
      }
      return (
        first?.type === "Tuple" && {
          targets: [LLAMA],
          problem: `"${name}" takes no tuple`,
          rewrite: "Join one call for each text with `or`.",
        }
      );
    case "split":
      if (keywords.length > 0) {
        const problem = '"split" takes no argument by name';
        return { targets: ALL, problem, rewrite: "Write `text.split(separator, 1)`." };
      }
      return (
        (first === undefined || isNone) && {
          targets: [LLAMA],
          problem: '"split" with no separator does not split at each run of whitespace',
          rewrite: "Name the separator, and skip the empty pieces in the loop.",
        }
      );
    case "replace":
      return (
        positional.length > 2 && {
          targets: [LLAMA],
          problem: '"replace" takes no count',
          rewrite: "Write `text.split(old, 1) | join(new)`.",
        }
      );
    default:
      return false;
  }
}

export const methodArguments = defineRule<PortabilitySearch>({
  check: "portability",
  id: "method-arguments",
  severity: "medium",
  since: 1,
  finds: "An argument of a string's method that another engine ignores or refuses.",
  why: OTHER_PROMPT,
  repair: "Use the rewrite that the finding gives for this method.",
  faulty: { template: "{% if bos_token.startswith(('<', '[')) %}{% endif %}" },
  sound: { template: "{% if bos_token.startswith('<') or bos_token.startswith('[') %}{% endif %}" },
  inNode(node) {
    if (node.type !== "Call" || node.callee.type !== "Attribute") return undefined;
    const { name, end } = node.callee;
    const hazard = hazardOf(name, node.args);
    return hazard && { ...hazard, at: { start: end - name.length, end: node.end } };
  },
});
