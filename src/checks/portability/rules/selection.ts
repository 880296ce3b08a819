import type { Filter } from "../../../jinja/syntax/ast.ts";
import {
  HUGGINGFACE,
  lacking,
  LLAMA,
  OTHER_PROMPT,
  textOf,
  type Context,
  type Hazard,
  type PortabilitySearch,
} from "../rule.ts";
import { MISSING_TESTS } from "./missing-test.ts";
import { defineRule } from "../../rule.ts";

const rewrite = "Filter in the loop: `{% for x in xs if x.name is defined %}`.";

function byAttribute({ name, args: { positional } }: Filter): (Hazard | false)[] {
  const [attribute, test] = positional.map(textOf);
  return [
    positional.some((argument) => textOf(argument) === undefined) && {
      targets: [HUGGINGFACE],
      problem: `the filter "${name}" takes only strings that are written out`,
      rewrite,
    },
    positional.length === 2 && {
      targets: [LLAMA],
      problem: `the filter "${name}" fails on a test with no argument`,
      rewrite,
    },
    test === "undefined" && {
      targets: [HUGGINGFACE],
      problem: `the filter "${name}" never finds an attribute undefined`,
      rewrite,
    },
    /\./.test(attribute ?? "") && {
      targets: [HUGGINGFACE, LLAMA],
      problem: `the filter "${name}" does not follow a dotted attribute`,
      rewrite,
    },
  ];
}

function byItem({ name, operand, args: { positional } }: Filter, { mustBe }: Context): Hazard | false {
  // llama.cpp reads the test's name as an attribute. No dict has one called "none", so that comes out right.
  const keepsAll = name === "reject" && textOf(positional[0]) === "none" && mustBe(operand, "records");
  const problem = `the filter "${name}" fails or chooses wrongly unless its test has an argument`;
  return positional.length < 2 && !keepsAll && { targets: [LLAMA], problem, rewrite };
}

export const selection = defineRule<PortabilitySearch>({
  check: "portability",
  id: "selection",
  severity: "medium",
  since: 1,
  finds: "A `select`, `reject` or `map` that another engine gets wrong.",
  why: OTHER_PROMPT,
  repair: "Filter in the loop.",
  faulty: { template: "{% for m in messages | selectattr('name', 'defined') %}{% endfor %}" },
  sound: { template: "{% for m in messages if m.name is defined %}{% endfor %}" },
  inNode(node, context) {
    if (node.type !== "Filter") return undefined;
    const { name, args } = node;
    const at = { start: node.nameRange.start, end: node.end };
    if (name === "map") {
      const attribute = textOf(args.keywords.find((keyword) => keyword.name === "attribute")?.value);
      const problem = 'the filter "map" does not follow a dotted attribute';
      return attribute?.includes(".") && { targets: [LLAMA], problem, rewrite: "Use one `map` for each step.", at };
    }
    if (!/^(select|reject)(attr)?$/.test(name)) return undefined;
    const isByAttribute = name.endsWith("attr");
    const missingTest = lacking(MISSING_TESTS, "test", textOf(args.positional[isByAttribute ? 1 : 0]) ?? "");
    const hazards = [
      missingTest && { ...missingTest, rewrite },
      ...(isByAttribute ? byAttribute(node) : [byItem(node, context)]),
    ];
    return hazards.map((hazard) => hazard && { ...hazard, at });
  },
});
