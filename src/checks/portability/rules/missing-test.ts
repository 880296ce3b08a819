import { HUGGINGFACE, lacking, LLAMA, MINIJINJA, OTHER_PROMPT, type Lacking, type PortabilitySearch } from "../rule.ts";
import { defineRule } from "../../rule.ts";

const COMPARE = "Use an operator, such as `==`, `<=` or `in`.";

export const MISSING_TESTS: Lacking = [
  ["ne gt ge lt greaterthan lessthan in", [HUGGINGFACE], COMPARE],
  ["le", [HUGGINGFACE, LLAMA], COMPARE],
  [
    "== != < <= > >=",
    [HUGGINGFACE, LLAMA],
    "Write `'equalto'`, or filter in the loop: `{% for x in xs if x.n > 1 %}`.",
  ],
  ["divisibleby", [HUGGINGFACE], "Write `x % n == 0`."],
  ["float", [HUGGINGFACE], "Write `x is number and x is not integer`."],
  ["sameas", [HUGGINGFACE, LLAMA], "Write `is true`, `is false` or `is none`."],
  ["test", [HUGGINGFACE], "Use only what every engine has, and drop the question."],
  ["filter escaped", [HUGGINGFACE, LLAMA], "Use only what every engine has, and drop the question."],
  ["callable", [MINIJINJA], "Write `is defined`."],
];

export const missingTest = defineRule<PortabilitySearch>({
  check: "portability",
  id: "missing-test",
  severity: "medium",
  since: 1,
  finds: "A test that another engine lacks, or cannot give an argument.",
  why: OTHER_PROMPT,
  repair: "Use an operator.",
  faulty: { template: "{% if messages | length is divisibleby(2) %}{% endif %}" },
  sound: { template: "{% if messages | length % 2 == 0 %}{% endif %}" },
  inNode(node, { source }) {
    if (node.type !== "Test") return undefined;
    const missing = lacking(MISSING_TESTS, "test", node.name, node.nameRange);
    const args = source.slice(node.nameRange.end, node.end).trim();
    const isBare = args !== "" && !args.startsWith("(");
    const targets = [HUGGINGFACE, ...(isBare ? ([LLAMA] as const) : [])] as const;
    const isNew = args !== "" && targets.some((target) => !missing?.targets.includes(target));
    const problem = isBare ? "a test's argument without brackets does not parse" : "a test's argument does not parse";
    return [missing, isNew && { targets, problem, rewrite: COMPARE }];
  },
});
