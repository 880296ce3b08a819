import {
  ALL,
  HUGGINGFACE,
  lacking,
  LLAMA,
  MINIJINJA,
  OTHER_PROMPT,
  type Lacking,
  type PortabilitySearch,
} from "../rule.ts";
import { defineRule } from "../../rule.ts";

const SPLIT = "Use `in` and `split`: `text.split(marker)[0]`, `text.split(marker)[-1]`.";
const CLASSIFY = "Compare with the characters that you expect: `c in '0123456789'`.";

export const MISSING_METHODS: Lacking = [
  ["join", [HUGGINGFACE, LLAMA], "Write `items | join(separator)`."],
  ["format", [HUGGINGFACE, LLAMA], "Join the pieces with `~`."],
  ["format_map", ALL, "Join the pieces with `~`."],
  ["find rfind", [HUGGINGFACE, LLAMA], SPLIT],
  ["index rindex partition rpartition", ALL, SPLIT],
  ["rsplit", [HUGGINGFACE, MINIJINJA], SPLIT],
  ["count", [HUGGINGFACE, LLAMA], "Write `text.split(marker) | length - 1`, or count in a loop."],
  ["splitlines", [HUGGINGFACE, LLAMA], "Write `text.split('\\n')`."],
  ["removeprefix removesuffix", ALL, "Test with `startswith` or `endswith`, and slice."],
  ["copy", ALL, "Drop it: a template cannot change a list or a dict."],
  ["casefold", ALL, "Write `| lower`."],
  ["isspace", [HUGGINGFACE, LLAMA], "Write `text | trim == ''`."],
  ["islower isupper", [HUGGINGFACE, LLAMA], "Write `is lower` or `is upper`."],
  ["isalnum isalpha isascii isdigit isnumeric", [HUGGINGFACE, LLAMA], CLASSIFY],
  ["isdecimal isidentifier isprintable istitle", ALL, CLASSIFY],
  ["center ljust rjust zfill expandtabs swapcase encode", ALL, "Build the text with a loop, `replace` and `~`."],
  ["cycle", [HUGGINGFACE, LLAMA], "Write `['a', 'b'][loop.index0 % 2]`."],
  ["changed", [HUGGINGFACE, LLAMA], "Compare with `loop.previtem`."],
];

export const missingMethod = defineRule<PortabilitySearch>({
  check: "portability",
  id: "missing-method",
  severity: "medium",
  since: 1,
  finds: "A method that another engine lacks.",
  why: OTHER_PROMPT,
  repair: "Use the rewrite that the finding gives for this method.",
  faulty: { template: "{{ ', '.join(['a', 'b']) }}" },
  sound: { template: "{{ ['a', 'b'] | join(', ') }}" },
  inNode(node) {
    if (node.type !== "Call" || node.callee.type !== "Attribute") return undefined;
    const { name, end } = node.callee;
    return lacking(MISSING_METHODS, "method", name, { start: end - name.length, end });
  },
});
