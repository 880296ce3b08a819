import type { Node, Test } from "../../../jinja/syntax/ast.ts";
import { walk } from "../../../jinja/syntax/walk.ts";
import { DICTS } from "../kinds.ts";
import { pathOf } from "../narrow.ts";
import { HUGGINGFACE, LLAMA, MINIJINJA, type Rule } from "../rule.ts";

/** Whether the same condition also asks `name` of the same value, as in `x is sequence and x is not string`. */
function alsoAsks({ operand }: Test, name: string, ancestors: readonly Node[]): boolean {
  const condition = ancestors[ancestors.findLastIndex(({ type }) => type !== "Logical" && type !== "Not") + 1];
  let asks = false;
  walk(condition ? [condition] : [], (node) => {
    asks ||= node.type === "Test" && node.name === name && pathOf(node.operand) === pathOf(operand);
  });
  return asks;
}

export const typeTest: Rule = {
  id: "type-test",
  inNode(node, { mayBe, ancestors }) {
    if (node.type !== "Test" || !["iterable", "sequence", "number"].includes(node.name)) return undefined;
    const { name, operand } = node;
    const isDict = mayBe(operand, ...DICTS) && !alsoAsks(node, "mapping", ancestors);
    const rewrite = "Ask `is string`, `is mapping` and `is none` first.";
    if (name === "iterable") {
      return [
        isDict && { targets: [HUGGINGFACE, LLAMA], problem: "a dict is not iterable", rewrite },
        mayBe(operand, "none") &&
          !alsoAsks(node, "none", ancestors) && { targets: [MINIJINJA], problem: "none is iterable", rewrite },
      ];
    }
    if (name === "sequence") {
      return [
        isDict && { targets: [LLAMA, MINIJINJA], problem: "a dict is not a sequence", rewrite },
        mayBe(operand, "string") &&
          !alsoAsks(node, "string", ancestors) && {
            targets: [MINIJINJA],
            problem: "a string is not a sequence",
            rewrite,
          },
      ];
    }
    return (
      mayBe(operand, "boolean") &&
      !alsoAsks(node, "boolean", ancestors) && {
        targets: [HUGGINGFACE, LLAMA],
        problem: "a boolean is not a number",
        rewrite: "Ask `is boolean` first.",
      }
    );
  },
};
