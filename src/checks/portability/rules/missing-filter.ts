import { HUGGINGFACE, lacking, LLAMA, MINIJINJA, type Lacking, type Rule } from "../rule.ts";

const BOTH = [HUGGINGFACE, LLAMA] as const;
const ALL = [...BOTH, MINIJINJA] as const;
const BY_HAND = "Build the text with a loop, `replace` and `~`.";

export const MISSING_FILTERS: Lacking = [
  ["reject select", [HUGGINGFACE], "Filter in the loop: `{% for x in xs if x is not none %}`."],
  ["unique", [LLAMA], "Collect the items in a namespace, and test each with `not in`."],
  ["count", BOTH, "Write `| length`."],
  ["d", BOTH, "Write `| default(…)`."],
  ["attr", BOTH, "Write `x[name]`."],
  ["max min", BOTH, "Write `| sort | last` or `| sort | first`."],
  ["sum", BOTH, "Add the items up in a loop, in a namespace."],
  ["batch slice groupby", BOTH, "Loop over the items, and test `loop.index0` or `loop.previtem`."],
  ["format", BOTH, "Join the pieces with `~`."],
  ["round", BOTH, "Write `(x + 0.5) | int`, or round the number before it is sent."],
  ["pprint", BOTH, "Write `| tojson`."],
  ["e escape", BOTH, "Write `| replace('&', '&amp;') | replace('<', '&lt;')`, and so on."],
  ["filesizeformat striptags urlencode", BOTH, BY_HAND],
  ["truncate", ALL, "Slice the text: `text[:100]`."],
  ["wordcount", ALL, "Write `text.split(' ') | length`."],
  ["random", ALL, "Choose in the application, and pass the choice as a variable."],
  ["center forceescape urlize wordwrap xmlattr", ALL, BY_HAND],
];

export const missingFilter: Rule = {
  id: "missing-filter",
  inNode: (node) => node.type === "Filter" && lacking(MISSING_FILTERS, "filter", node.name, node.nameRange),
};
