import { ALL, HUGGINGFACE, lacking, LLAMA, OTHER_PROMPT, type Lacking, type PortabilitySearch } from "../rule.ts";
import { defineRule } from "../../rule.ts";

const BY_HAND = "Build the text with a loop, `replace` and `~`.";

export const MISSING_FILTERS: Lacking = [
  ["reject select", [HUGGINGFACE], "Filter in the loop: `{% for x in xs if x is not none %}`."],
  ["unique", [LLAMA], "Collect the items in a namespace, and test each with `not in`."],
  ["count", [HUGGINGFACE, LLAMA], "Write `| length`."],
  ["d", [HUGGINGFACE, LLAMA], "Write `| default(…)`."],
  ["attr", [HUGGINGFACE, LLAMA], "Write `x[name]`."],
  ["max min", [HUGGINGFACE, LLAMA], "Write `| sort | last` or `| sort | first`."],
  ["sum", [HUGGINGFACE, LLAMA], "Add the items up in a loop, in a namespace."],
  ["batch slice groupby", [HUGGINGFACE, LLAMA], "Loop over the items, and test `loop.index0` or `loop.previtem`."],
  ["format", [HUGGINGFACE, LLAMA], "Join the pieces with `~`."],
  ["round", [HUGGINGFACE, LLAMA], "Write `(x + 0.5) | int`, or round the number before it is sent."],
  ["pprint", [HUGGINGFACE, LLAMA], "Write `| tojson`."],
  ["e escape", [HUGGINGFACE, LLAMA], "Write `| replace('&', '&amp;') | replace('<', '&lt;')`, and so on."],
  ["filesizeformat striptags urlencode", [HUGGINGFACE, LLAMA], BY_HAND],
  ["truncate", ALL, "Slice the text: `text[:100]`."],
  ["wordcount", ALL, "Write `text.split(' ') | length`."],
  ["random", ALL, "Choose in the application, and pass the choice as a variable."],
  ["center forceescape urlize wordwrap xmlattr", ALL, BY_HAND],
];

export const missingFilter = defineRule<PortabilitySearch>({
  check: "portability",
  id: "missing-filter",
  severity: "medium",
  since: 1,
  finds: "A filter that another engine lacks.",
  why: OTHER_PROMPT,
  repair: "Use the rewrite that the finding gives for this filter.",
  faulty: { template: "{{ messages | count }}" },
  sound: { template: "{{ messages | length }}" },
  inNode: (node) => node.type === "Filter" && lacking(MISSING_FILTERS, "filter", node.name, node.nameRange),
});
