import { DICTS } from "../kinds.ts";
import { HUGGINGFACE, LLAMA, type Rule } from "../rule.ts";

const LIST_FILTERS = new Set(["first", "last", "list", "reverse", "join"]);

export const filterOperand: Rule = {
  id: "filter-operand",
  inNode(node, { kindsOf, mayBe }) {
    if (node.type !== "Filter") return undefined;
    const { name, operand, nameRange: at } = node;
    if (name === "default" && node.args.positional.length === 1 && mayBe(operand, "none")) {
      const problem = 'the filter "default" replaces none too';
      return { targets: [LLAMA], problem, rewrite: "Write `x if x is defined else y`.", rare: true, at };
    }
    if (!LIST_FILTERS.has(name)) return undefined;
    if (mayBe(operand, ...DICTS)) {
      const problem = `the filter "${name}" fails on a dict`;
      return { targets: [HUGGINGFACE, LLAMA], problem, rewrite: `Write \`x.keys() | ${name}\`.`, at };
    }
    // A field such as `content` is a string unless it is a list, and a template that treats it as one knows that.
    const isText = kindsOf(operand).size === 1 && mayBe(operand, "string") && !("object" in operand);
    return (
      isText && {
        targets: name === "join" ? [LLAMA] : [HUGGINGFACE, LLAMA],
        problem: `the filter "${name}" fails on a string`,
        rewrite: "Slice it: `text[:1]`, `text[-1:]`, `text[::-1]`.",
        at,
      }
    );
  },
};
