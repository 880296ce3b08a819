import type { Expression } from "../../../jinja/syntax/ast.ts";
import { HUGGINGFACE, LLAMA, MINIJINJA, OTHER_PROMPT, type PortabilitySearch } from "../rule.ts";
import { defineRule } from "../../rule.ts";

const isNone = (bound: Expression | undefined): boolean => bound?.type === "Constant" && bound.value === null;

export const subscript = defineRule<PortabilitySearch>({
  check: "portability",
  id: "subscript",
  severity: "medium",
  since: 1,
  finds: "An index, slice or attribute that another engine reads differently.",
  why: OTHER_PROMPT,
  repair: "Write it in brackets, as the finding shows.",
  faulty: { template: "{{ messages.0.role }}" },
  sound: { template: "{{ messages[0].role }}" },
  inNode(node, { source, ancestors, mustBe }) {
    if (node.type === "Slice" && [node.from, node.to].some(isNone)) {
      return { targets: [HUGGINGFACE, LLAMA], problem: "a slice cannot end at none", rewrite: "Leave the bound out." };
    }
    if (node.type === "Item") {
      return [
        source[node.end - 1] !== "]" && {
          targets: [LLAMA],
          problem: 'an index after "." fails',
          rewrite: "Write `x[0]`.",
        },
        mustBe(node.object, "string") &&
          node.key.type === "Unary" && {
            targets: [LLAMA],
            problem: "a negative index into a string gives nothing",
            rewrite: "Write `text[-1:]`, or use `endswith`.",
            // `content` may as well be a list of parts.
            rare: "object" in node.object,
          },
      ];
    }
    if (node.type !== "Attribute") return undefined;
    const parent = ancestors.at(-1);
    if (parent?.type === "Call" && parent.callee === node) return undefined;
    const isLoop = node.object.type === "Name" && node.object.name === "loop";
    return [
      node.name === "items" &&
        !(parent?.type === "Test" && parent.name.endsWith("defined")) && {
          targets: [HUGGINGFACE, MINIJINJA],
          problem: '".items" is the key of that name, where Python gives the dict\'s method',
          rewrite: "Write `x['items']`.",
        },
      node.name === "length" &&
        !isLoop && {
          targets: [HUGGINGFACE],
          problem: "\".length\" is a list's or string's length, where Python gives nothing",
          rewrite: "Write `x | length`, or `x['length']` for a key.",
        },
      isLoop &&
        /^depth0?$/.test(node.name) && {
          targets: [HUGGINGFACE, LLAMA],
          problem: `"loop.${node.name}" is missing`,
          rewrite: "Pass the depth to a macro.",
        },
    ];
  },
});
