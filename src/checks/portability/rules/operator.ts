import type { Binary, Compare, Expression } from "../../../jinja/syntax/ast.ts";
import { LISTS } from "../kinds.ts";
import {
  ALL,
  HUGGINGFACE,
  LLAMA,
  MINIJINJA,
  OTHER_PROMPT,
  textOf,
  type Context,
  type Hazard,
  type PortabilitySearch,
} from "../rule.ts";
import { defineRule } from "../../rule.ts";

function arithmetic({ operator: sign, left, right }: Binary, { mayBe }: Context): Hazard | false {
  if (sign === "//") return { targets: [LLAMA], problem: '"//" does not parse', rewrite: "Write `(a / b) | int`." };
  if (sign === "**") return { targets: [LLAMA], problem: '"**" does not parse', rewrite: "Multiply it out." };
  if (sign === "%" && mayBe(left, "string")) {
    const problem = '"%" does not format a string';
    return { targets: ALL, problem, rewrite: "Join the pieces with `~`." };
  }
  if (sign === "+" && [left, right].some((side) => side.type === "Filter" && side.name === "safe")) {
    const problem = 'text that is added to a "safe" string is not HTML-escaped, as it is in Python';
    return {
      targets: ALL,
      problem,
      rewrite: "Drop `| safe`: chat templates escape nothing.",
    };
  }
  if (sign !== "*") return false;
  const rewrite = "Repeat it in a loop: `{% for _ in range(n) %}`.";
  if ([left, right].some((side) => mayBe(side, ...LISTS))) {
    return { targets: [HUGGINGFACE, LLAMA], problem: '"*" does not repeat a list', rewrite };
  }
  const repeatsText = [left, right].some((side) => mayBe(side, "string"));
  return repeatsText && { targets: [HUGGINGFACE], problem: '"*" does not repeat a string', rewrite };
}

function comparison({ first, rest: [second, third] }: Compare): Hazard | false {
  if (third) {
    const problem = "comparisons cannot be chained";
    return { targets: [HUGGINGFACE, LLAMA], problem, rewrite: "Write `a < b and b < c`." };
  }
  if (!second || second.operator.endsWith("in")) return false;
  const sides = [first, second.operand];
  if (second.operator === "==" || second.operator === "!=") {
    return (
      sides.some(({ type }) => type === "List" || type === "Dict") && {
        targets: [HUGGINGFACE],
        problem: "no two lists or dicts are equal",
        rewrite: "Compare their `| length`, or their `| tojson`.",
      }
    );
  }
  return (
    sides.some((side) => textOf(side) !== undefined) && {
      targets: [HUGGINGFACE, LLAMA],
      problem: "strings cannot be ordered",
      rewrite: "Write `[a, b] | sort | first == a`, or compare numbers.",
    }
  );
}

export const operator = defineRule<PortabilitySearch>({
  check: "portability",
  id: "operator",
  severity: "medium",
  since: 1,
  finds: "An operator that another engine lacks, or applies to fewer kinds of value.",
  why: OTHER_PROMPT,
  repair: "Use the rewrite that the finding gives for this operator.",
  faulty: { template: "{{ messages | length // 2 }}" },
  sound: { template: "{{ (messages | length / 2) | int }}" },
  inNode(node, context) {
    if (node.type === "Binary") return arithmetic(node, context);
    if (node.type === "Compare") return comparison(node);
    const isNumber = (part: Expression): boolean => context.mustBe(part, "number");
    if (node.type === "Concat" && node.parts.slice(0, 2).every(isNumber)) {
      return {
        targets: [LLAMA],
        problem: '"~" fails between two numbers',
        rewrite: "Start with a string: `'' ~ a ~ b`.",
      };
    }
    if (node.type !== "Unary") return undefined;
    if (node.operator === "+")
      return { targets: [LLAMA, MINIJINJA], problem: 'a leading "+" does not parse', rewrite: "Drop it." };
    return (
      node.operand.type !== "Constant" && {
        targets: [LLAMA],
        problem: 'a leading "-" parses only before a digit',
        rewrite: "Write `(0 - x)`.",
      }
    );
  },
});
