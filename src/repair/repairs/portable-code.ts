import type { Repair } from "../repair.ts";
import type { Call, Filter, Node } from "../../jinja/syntax/ast.ts";
import { isPath, literal, replacing } from "../edits.ts";
import { rangesOf } from "../values.ts";
import { contains } from "../../explore/decisions.ts";

const FILTERS: Readonly<Record<string, string>> = {
  count: "length",
  d: "default",
  max: "sort | last",
  min: "sort | first",
};
const TESTS: Readonly<Record<string, string>> = {
  eq: "==",
  equalto: "==",
  ne: "!=",
  gt: ">",
  greaterthan: ">",
  ge: ">=",
  lt: "<",
  lessthan: "<",
  le: "<=",
  in: "in",
};

export const portableCode: Repair = {
  id: "portable-code",
  purpose: "portable",
  summary: "A construct that another engine lacks is written with ones that it has",
  rules: [
    "missing-filter",
    "missing-method",
    "missing-test",
    "filter-arguments",
    "method-arguments",
    "operator",
    "subscript",
    "syntax",
    "printed-value",
    "type-test",
  ],
  shownBy: [],
  *propose({ draft, faults }) {
    const code = (node: Node): string =>
      isPath(node) || ["Constant", "Call", "List", "Slice"].includes(node.type)
        ? draft.code(node)
        : `(${draft.code(node)})`;
    for (const range of rangesOf(faults)) {
      for (const node of draft.nodes
        .filter((each) => contains(each, range))
        .toReversed()
        .slice(0, 2)) {
        const rewritten = rewriteOf(node, code);
        if (rewritten === undefined) continue;
        // A finding stands for every place that has the same code.
        const same = draft.nodes.filter((each) => each.type === node.type && draft.code(each) === draft.code(node));
        yield draft.editing(...same.map((each) => replacing(each, rewritten)));
      }
    }
  },
};

type Code = (node: Node) => string;

/** Each rewrite means the same in Python for every value. */
function rewriteOf(node: Node, code: Code): string | undefined {
  switch (node.type) {
    case "Filter":
      return ofFilter(node, code);
    case "Call":
      return ofMethod(node, code);
    case "Test": {
      const [argument] = node.args.positional;
      if (!argument) return undefined;
      if (node.name === "divisibleby") return `(${code(node.operand)} % ${code(argument)} == 0)`;
      if (node.name === "sameas" && /^(?:true|false|none)$/i.test(code(argument)))
        return `(${code(node.operand)} is ${code(argument).toLowerCase()})`;
      return Object.hasOwn(TESTS, node.name)
        ? `(${code(node.operand)} ${TESTS[node.name]} ${code(argument)})`
        : undefined;
    }
    case "Item":
      return node.key.type === "Constant" && typeof node.key.value === "number"
        ? `${code(node.object)}[${node.key.value}]`
        : undefined;
    case "Unary":
      return node.operator === "-" ? `(0 - ${code(node.operand)})` : undefined;
    case "Tuple":
      return `[${node.items.map(code).join(", ")}]`;
    case "Compare": {
      const operands = [node.first, ...node.rest.map(({ operand }) => operand)].map(code);
      return node.rest.length > 1
        ? `(${node.rest.map(({ operator }, at) => `${operands[at]} ${operator} ${operands[at + 1]}`).join(" and ")})`
        : undefined;
    }
    case "Binary":
      return node.operator === "%"
        ? interpolated(node.left, "%s", node.right.type === "Tuple" ? node.right.items : [node.right], code)
        : undefined;
    default:
      return undefined;
  }
}

function ofFilter({ name, operand, args: { positional, keywords } }: Filter, code: Code): string | undefined {
  if (keywords.length > 0) return undefined;
  if (name === "format") return interpolated(operand, "%s", positional, code);
  if ((name === "default" || name === "d") && positional.length === 0) return `${code(operand)} | default('')`;
  if (name === "trim" && positional.length === 0) return `${code(operand)} | trim`;
  if (!Object.hasOwn(FILTERS, name)) return undefined;
  return `${code(operand)} | ${FILTERS[name]}${positional.length > 0 ? `(${positional.map(code).join(", ")})` : ""}`;
}

function ofMethod({ callee, args: { positional, keywords } }: Call, code: Code): string | undefined {
  if (callee.type !== "Attribute" || keywords.length > 0) return undefined;
  const [owner, [argument]] = [code(callee.object), positional];
  if (callee.name === "format") return interpolated(callee.object, "{}", positional, code);
  if (!argument || positional.length > 1) return undefined;
  const given = code(argument);
  switch (callee.name) {
    case "join":
      return `(${given} | join(${owner}))`;
    case "removeprefix":
      return `(${owner}[${given} | length:] if ${owner}.startswith(${given}) else ${owner})`;
    case "removesuffix":
      return `(${owner}[:${owner} | length - ${given} | length] if ${owner}.endswith(${given}) else ${owner})`;
    case "find":
      return `(${owner}.split(${given})[0] | length if ${given} in ${owner} else -1)`;
    case "startswith":
    case "endswith":
      return argument.type === "Tuple"
        ? `(${argument.items.map((item) => `${owner}.${callee.name}(${code(item)})`).join(" or ")})`
        : undefined;
    default:
      return undefined;
  }
}

/** A format whose only fields are `field`, as a concatenation. */
function interpolated(format: Node, field: string, values: readonly Node[], code: Code): string | undefined {
  if (format.type !== "Constant" || typeof format.value !== "string") return undefined;
  const texts = format.value.split(field);
  if (texts.length !== values.length + 1 || texts.some((text) => (field === "{}" ? /[{}]/ : /%/).test(text)))
    return undefined;
  return `(${texts.flatMap((text, index) => [literal(text), ...values.slice(index, index + 1).map(code)]).join(" ~ ")})`;
}
