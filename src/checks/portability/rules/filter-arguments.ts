import type { Filter } from "../../../jinja/syntax/ast.ts";
import {
  ALL,
  HUGGINGFACE,
  LLAMA,
  MINIJINJA,
  OTHER_PROMPT,
  textOf,
  type Hazard,
  type PortabilitySearch,
} from "../rule.ts";
import type { PortabilityTarget } from "../targets.ts";
import { defineRule } from "../../rule.ts";

/** A filter, the position (from 1) or name of an argument, the engines that mishandle it, and what to write. */
const ARGUMENTS: readonly (readonly [string, number | string, readonly PortabilityTarget[], string])[] = [
  ["default", "boolean", [MINIJINJA], "Give it by position: `default('', true)`."],
  ["default", "default_value", ALL, "Give it by position: `default('')`."],
  ["dictsort", 1, [MINIJINJA], "Give it by name: `dictsort(case_sensitive=true)`."],
  ["sort", 1, [MINIJINJA], "Give it by name: `sort(reverse=true)`."],
  ["join", "d", [HUGGINGFACE], "Give it by position: `join(', ')`."],
  ["join", "attribute", [HUGGINGFACE], "Write `| map(attribute='name') | join(', ')`."],
  ["map", 1, [HUGGINGFACE, LLAMA], "Apply the filter to each item in a loop."],
  ["replace", "old", ALL, "Give it by position: `replace('a', 'b')`."],
  ["replace", 3, [LLAMA], "Write `text.split(old, 1) | join(new)`."],
  ["replace", "count", [LLAMA], "Write `text.split(old, 1) | join(new)`."],
  ["tojson", 1, [HUGGINGFACE], "Give it by name. In transformers the first argument is `ensure_ascii`, not `indent`."],
  ["tojson", "sort_keys", [LLAMA], "Loop over `| dictsort`, or sort the keys before they are sent."],
  ["trim", 1, [HUGGINGFACE], "Test with `startswith` or `endswith`, and slice."],
];

/** @huggingface/jinja knows these only without brackets. */
const BARE_FILTERS = new Set(
  "abs capitalize first last length list lower reverse safe string title trim unique upper".split(" "),
);

function isGiven({ args }: Filter, argument: number | string): boolean {
  if (typeof argument === "number") return args.positional.length >= argument;
  const value = args.keywords.find(({ name }) => name === argument)?.value;
  return value !== undefined && !(argument === "sort_keys" && value.type === "Constant" && value.value === false);
}

export const filterArguments = defineRule<PortabilitySearch>({
  check: "portability",
  id: "filter-arguments",
  severity: "medium",
  since: 1,
  finds: "An argument of a filter that another engine ignores or refuses.",
  why: OTHER_PROMPT,
  repair: "Give the argument in the way that the finding names.",
  faulty: { template: "{{ tools | tojson(false, 2) }}" },
  sound: { template: "{{ tools | tojson(indent=2) }}" },
  inNode(node, { source }) {
    if (node.type !== "Filter") return undefined;
    const { name, nameRange, args } = node;
    const at = { start: nameRange.start, end: node.end };
    const isEmpty = args.positional.length + args.keywords.length === 0;
    const hasBrackets = source.slice(nameRange.end, node.end).includes("(");
    const mishandled = ARGUMENTS.filter(([filter, argument]) => filter === name && isGiven(node, argument));
    return [
      ...mishandled.map(([, argument, targets, rewrite]): Hazard => {
        const which = typeof argument === "number" ? `argument ${argument} by position` : `the argument "${argument}"`;
        return { targets, problem: `the filter "${name}" ignores or refuses ${which}`, rewrite, at };
      }),
      isEmpty &&
        hasBrackets &&
        BARE_FILTERS.has(name) && {
          targets: [HUGGINGFACE],
          problem: `the filter "${name}" is missing when it is written with brackets`,
          rewrite: `Write \`| ${name}\`.`,
          at,
        },
      isEmpty &&
        name === "default" && {
          targets: hasBrackets ? [LLAMA] : [HUGGINGFACE, LLAMA],
          problem: 'the filter "default" needs an argument',
          rewrite: "Write `| default('')`.",
          at,
        },
      name === "indent" &&
        textOf(args.positional[0]) !== undefined && {
          targets: [MINIJINJA],
          problem: 'the filter "indent" takes only a number',
          rewrite: "Write `| replace('\\n', '\\n' ~ prefix)`.",
          at,
        },
      name === "dictsort" &&
        isEmpty && {
          targets: [LLAMA],
          problem: 'the filter "dictsort" puts capitals before all small letters',
          rewrite: "Write `| dictsort(case_sensitive=true)`, if the model allows that order.",
          rare: true,
          at,
        },
    ];
  },
});
