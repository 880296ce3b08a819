import { HUGGINGFACE, LLAMA, MINIJINJA, OTHER_PROMPT, type Context, type PortabilitySearch } from "../rule.ts";
import type { Test } from "../../../jinja/syntax/ast.ts";
import { walk } from "../../../jinja/syntax/walk.ts";
import { DICTS } from "../kinds.ts";
import { defineRule } from "../../rule.ts";

/** Whether the same condition also asks `name` of the same value, as in `x is sequence and x is not string`. */
function alsoAsks({ operand }: Test, name: string, { ancestors, areSame }: Context): boolean {
  const condition = ancestors[ancestors.findLastIndex(({ type }) => type !== "Logical" && type !== "Not") + 1];
  let asks = false;
  walk(condition ? [condition] : [], (node) => {
    asks ||= node.type === "Test" && node.name === name && areSame(node.operand, operand);
  });
  return asks;
}

export const typeTest = defineRule<PortabilitySearch>({
  check: "portability",
  id: "type-test",
  severity: "medium",
  since: 1,
  finds: "A test of a value's kind that engines answer differently.",
  why: OTHER_PROMPT,
  repair: "Ask `is string`, `is mapping` and `is none` first.",
  faulty: { template: "{% if tools is iterable %}{% endif %}" },
  sound: { template: "{% if tools is not none and tools is iterable %}{% endif %}" },
  inNode(node, context) {
    const { mayBe } = context;
    if (node.type !== "Test" || !["iterable", "sequence", "number"].includes(node.name)) return undefined;
    const { name, operand } = node;
    const isDict = mayBe(operand, ...DICTS) && !alsoAsks(node, "mapping", context);
    const rewrite = "Ask `is string`, `is mapping` and `is none` first.";
    if (name === "iterable") {
      return [
        isDict && { targets: [HUGGINGFACE, LLAMA], problem: "a dict is not iterable", rewrite },
        mayBe(operand, "none") &&
          !alsoAsks(node, "none", context) && { targets: [MINIJINJA], problem: "none is iterable", rewrite },
      ];
    }
    if (name === "sequence") {
      return [
        isDict && { targets: [LLAMA, MINIJINJA], problem: "a dict is not a sequence", rewrite },
        mayBe(operand, "string") &&
          !alsoAsks(node, "string", context) && {
            targets: [MINIJINJA],
            problem: "a string is not a sequence",
            rewrite,
          },
      ];
    }
    return (
      mayBe(operand, "boolean") &&
      !alsoAsks(node, "boolean", context) && {
        targets: [HUGGINGFACE, LLAMA],
        problem: "a boolean is not a number",
        rewrite: "Ask `is boolean` first.",
      }
    );
  },
});
