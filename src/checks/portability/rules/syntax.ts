import type { Node } from "../../../jinja/syntax/ast.ts";
import {
  ALL,
  HUGGINGFACE,
  LLAMA,
  MINIJINJA,
  OTHER_PROMPT,
  type Context,
  type Hazard,
  type PortabilitySearch,
} from "../rule.ts";
import { defineRule } from "../../rule.ts";

function unknown(what: string, rewrite: string, targets: Hazard["targets"] = [HUGGINGFACE, LLAMA]): Hazard {
  return { targets, problem: `${what} is not understood`, rewrite };
}

function inStatement(node: Node, source: string): Hazard | false {
  switch (node.type) {
    case "Generation":
      return unknown('the "generation" tag', "Serve a copy without it: only training reads it.", [MINIJINJA]);
    case "With":
      return unknown('the "with" tag', "Use `set`.");
    case "Block":
      return unknown('the "block" tag', "Drop the tag and keep its body.");
    case "AssignBlock":
      return node.filter !== undefined && unknown('a filter on a "set" block', "Apply the filter in a second `set`.");
    case "FilterBlock": {
      const isChain = node.filter.type === "Filter" && node.filter.operand.type === "Filter";
      return isChain && unknown('a chain of filters in a "filter" tag', "Nest one tag for each filter.");
    }
    case "For":
      if (node.recursive) return unknown("a recursive loop", "Use a macro that calls itself.");
      if (node.iterable.type === "Tuple" && source[node.iterable.start] !== "(") {
        return unknown("a loop over items without brackets", "Write them as a list.", ALL);
      }
      return (
        node.target.type === "TupleTarget" &&
        node.target.items.some(({ type }) => type === "TupleTarget") &&
        unknown("nested unpacking", "Unpack the inner pair with `set`.")
      );
    default:
      return false;
  }
}

function inExpression(node: Node, { mustBe }: Context): Hazard | false {
  if (node.type === "Tuple") return node.items.length < 2 && unknown("a tuple of one item or none", "Write a list.");
  if (node.type === "Dict") {
    const hasOtherKey = node.entries.some(({ key }) => key.type === "Constant" && !mustBe(key, "string"));
    return hasOtherKey && unknown("a dict key that is not a string", "Quote the key.", [HUGGINGFACE]);
  }
  const spreads = "args" in node && (node.args.spread ?? node.args.spreadKeywords) !== undefined;
  return spreads && unknown('"*" or "**" before an argument', "Write the arguments out.", [LLAMA]);
}

export const syntax = defineRule<PortabilitySearch>({
  check: "portability",
  id: "syntax",
  severity: "medium",
  since: 1,
  finds: "A tag or a form of expression that another engine does not understand.",
  why: OTHER_PROMPT,
  repair: "Use the plainer construct that the finding names.",
  faulty: { template: "{% with n = 1 %}{{ n }}{% endwith %}" },
  sound: { template: "{% set n = 1 %}{{ n }}" },
  inNode(node, context) {
    const { source } = context;
    const statement = inStatement(node, source);
    if (!statement) return inExpression(node, context);
    return { ...statement, at: { start: node.start, end: source.indexOf("%}", node.start) + 2 } };
  },
});
