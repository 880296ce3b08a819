import {
  ALL,
  HUGGINGFACE,
  lacking,
  LLAMA,
  OTHER_PROMPT,
  textOf,
  type Lacking,
  type PortabilitySearch,
} from "../rule.ts";
import { defineRule } from "../../rule.ts";

export const MISSING_FUNCTIONS: Lacking = [
  ["dict", [HUGGINGFACE, LLAMA], "Write the dict out: `{'a': 1}`."],
  ["joiner", [HUGGINGFACE, LLAMA], "Print the separator `{% if not loop.first %}`."],
  ["cycler", ALL, "Write `['a', 'b'][loop.index0 % 2]`."],
  ["lipsum", ALL, "Write the text out."],
];

export const missingFunction = defineRule<PortabilitySearch>({
  check: "portability",
  id: "missing-function",
  severity: "medium",
  since: 1,
  finds: "A function, or a directive of `strftime_now`, that another engine lacks.",
  why: OTHER_PROMPT,
  repair: "Use the rewrite that the finding gives for this function.",
  faulty: { template: "{% set d = dict(a=1) %}" },
  sound: { template: "{% set d = {'a': 1} %}" },
  inNode(node, { macros }) {
    if (node.type !== "Call" || node.callee.type !== "Name" || macros.has(node.callee.name)) return undefined;
    const { name } = node.callee;
    const [first] = node.args.positional;
    const directives = name === "strftime_now" ? (textOf(first)?.match(/%[-_^0#]?./g) ?? []) : [];
    const unknown = directives.find((directive) => !/^%[YmdbBHM%]$/.test(directive));
    return [
      lacking(MISSING_FUNCTIONS, "function", name, node.callee),
      unknown !== undefined && {
        targets: [HUGGINGFACE],
        problem: `strftime_now prints "${unknown}" as it stands`,
        rewrite: "Keep to %Y, %m, %d, %b, %B, %H and %M, or pass the date as a variable.",
      },
      name === "namespace" &&
        first && {
          targets: [LLAMA],
          problem: "namespace takes no dict",
          rewrite: "Name each field: `namespace(a=1)`.",
        },
    ];
  },
});
