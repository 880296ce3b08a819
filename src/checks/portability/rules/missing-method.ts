import { HUGGINGFACE, lacking, LLAMA, MINIJINJA, type Lacking, type Rule } from "../rule.ts";

const BOTH = [HUGGINGFACE, LLAMA] as const;
const ALL = [...BOTH, MINIJINJA] as const;
const SPLIT = "Use `in` and `split`: `text.split(marker)[0]`, `text.split(marker)[-1]`.";
const CLASSIFY = "Compare with the characters that you expect: `c in '0123456789'`.";

export const MISSING_METHODS: Lacking = [
  ["join", BOTH, "Write `items | join(separator)`."],
  ["format", BOTH, "Join the pieces with `~`."],
  ["format_map", ALL, "Join the pieces with `~`."],
  ["find rfind", BOTH, SPLIT],
  ["index rindex partition rpartition", ALL, SPLIT],
  ["rsplit", [HUGGINGFACE, MINIJINJA], SPLIT],
  ["count", BOTH, "Write `text.split(marker) | length - 1`, or count in a loop."],
  ["splitlines", BOTH, "Write `text.split('\\n')`."],
  ["removeprefix removesuffix", ALL, "Test with `startswith` or `endswith`, and slice."],
  ["copy", ALL, "Drop it: a template cannot change a list or a dict."],
  ["casefold", ALL, "Write `| lower`."],
  ["isspace", BOTH, "Write `text | trim == ''`."],
  ["islower isupper", BOTH, "Write `is lower` or `is upper`."],
  ["isalnum isalpha isascii isdigit isnumeric", BOTH, CLASSIFY],
  ["isdecimal isidentifier isprintable istitle", ALL, CLASSIFY],
  ["center ljust rjust zfill expandtabs swapcase encode", ALL, "Build the text with a loop, `replace` and `~`."],
  ["cycle", BOTH, "Write `['a', 'b'][loop.index0 % 2]`."],
  ["changed", BOTH, "Compare with `loop.previtem`."],
];

export const missingMethod: Rule = {
  id: "missing-method",
  inNode(node) {
    if (node.type !== "Call" || node.callee.type !== "Attribute") return undefined;
    const { name, end } = node.callee;
    return lacking(MISSING_METHODS, "method", name, { start: end - name.length, end });
  },
};
