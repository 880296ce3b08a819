import type { Repair } from "../repair.ts";
import type { Call, Filter, Node, Range } from "../../jinja/syntax/ast.ts";
import type { SourceIndex } from "../../probe/source.ts";
import { literal, replacing } from "../edits.ts";
import { rangesOf } from "../values.ts";
import { contains } from "../../explore/decisions.ts";
import { isPath } from "../../jinja/analysis/operation.ts";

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
    "missing-function",
    "missing-method",
    "missing-test",
    "filter-arguments",
    "method-arguments",
    "operator",
    "subscript",
    "syntax",
    "type-test",
  ],
  shownBy: [],
  takes: (_finding, source, range) => rewritesAt(source, range).length > 0,
  *propose({ draft, faults }) {
    for (const range of rangesOf(faults)) {
      for (const { node, rewritten } of rewritesAt(draft.source, range)) {
        // A finding stands for every place that has the same code.
        const same = draft.nodes.filter((each) => each.type === node.type && draft.code(each) === draft.code(node));
        yield draft.editing(...same.map((each) => replacing(each, rewritten)));
      }
    }
  },
};

/** Other code for the construct at a finding's place, or for the one around it. */
export function rewritesAt({ nodes, text }: SourceIndex, range: Range): { node: Node; rewritten: string }[] {
  const code = (node: Node): string => {
    const own = text.slice(node.start, node.end);
    return isPath(node) || ["Constant", "Call", "List", "Slice"].includes(node.type) ? own : `(${own})`;
  };
  const [inner, outer] = nodes.filter((each) => contains(each, range)).toReversed();
  // A method's finding is at its name, and `map` is rewritten with the `list` after it.
  const isPart =
    inner?.type === "Attribute" || inner?.type === "Name" || (inner?.type === "Filter" && inner.name === "map");
  return [inner, isPart ? outer : undefined].flatMap((node) => {
    const rewritten = node && rewriteOf(node, code);
    return node && rewritten !== undefined ? { node, rewritten } : [];
  });
}

type Code = (node: Node) => string;

/** Each rewrite means the same in Python. */
function rewriteOf(node: Node, code: Code): string | undefined {
  switch (node.type) {
    case "Filter":
      return ofFilter(node, code);
    case "Call":
      return ofMethod(node, code);
    case "Test": {
      const [argument] = node.args.positional;
      if (!argument) return ofKind(node.name, code(node.operand));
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
      if (node.operator === "//") {
        const [left, right] = [code(node.left), code(node.right)];
        return `(((${left} - ${left} % ${right}) / ${right}) | int)`;
      }
      return node.operator === "%"
        ? interpolated(node.left, "%s", node.right.type === "Tuple" ? node.right.items : [node.right], code)
        : undefined;
    default:
      return undefined;
  }
}

/** Python's answer, spelled out for the kinds of value on which engines differ. */
function ofKind(test: string, value: string): string | undefined {
  const is = (kind: string): string => `${value} is ${kind}`;
  if (test === "iterable") return `(${is("not none")} and (${is("mapping")} or ${is("iterable")}))`;
  if (test === "sequence") return `(${is("string")} or ${is("mapping")} or ${is("sequence")})`;
  return test === "number" ? `(${is("boolean")} or ${is("number")})` : undefined;
}

function ofFilter(filter: Filter, code: Code): string | undefined {
  const { name, operand } = filter;
  const { positional, keywords } = filter.args;
  const named = (key: string): string | undefined =>
    keywords.filter((each) => each.name === key).map(({ value }) => code(value))[0];
  const given = (at: number, key: string): string | undefined => (positional[at] ? code(positional[at]) : named(key));
  if (name === "join" && keywords.length > 0) {
    const picked = named("attribute") === undefined ? "" : ` | map(attribute=${named("attribute")})`;
    return `${code(operand)}${picked} | join(${given(0, "d") ?? "''"})`;
  }
  if (name === "default" && keywords.length > 0)
    return `${code(operand)} | default(${given(0, "default_value") ?? "''"}, ${given(1, "boolean") ?? "false"})`;
  if (keywords.length > 0) return undefined;
  if (name === "format") return interpolated(operand, "%s", positional, code);
  if ((name === "default" || name === "d") && positional.length === 0) return `${code(operand)} | default('')`;
  if (name === "replace") return replacedSome(code(operand), positional, code);
  if (name === "list" && operand.type === "Filter" && operand.name === "map") return casedItems(operand, code);
  const hasBrackets = filter.end > filter.nameRange.end;
  if (positional.length === 0 && hasBrackets && !Object.hasOwn(FILTERS, name)) return `${code(operand)} | ${name}`;
  if (!Object.hasOwn(FILTERS, name)) return undefined;
  return `${code(operand)} | ${FILTERS[name]}${positional.length > 0 ? `(${positional.map(code).join(", ")})` : ""}`;
}

function replacedSome(text: string, [old, replacement, count]: readonly Node[], code: Code): string | undefined {
  return old && replacement && count && `(${text}.split(${code(old)}, ${code(count)}) | join(${code(replacement)}))`;
}

/** `map('upper') | list`, for names, which hold no line feed. */
function casedItems({ operand, args: { positional } }: Filter, code: Code): string | undefined {
  const name = /^["'](upper|lower)["']$/.exec(positional.map(code).join())?.[1];
  return name && `((${code(operand)} | join('\\n') | ${name}).split('\\n') if ${code(operand)} else [])`;
}

function ofMethod({ callee, args: { positional, keywords } }: Call, code: Code): string | undefined {
  if (callee.type === "Name" && callee.name === "dict" && positional.length === 0)
    return `{${keywords.map(({ name, value }) => `${literal(name)}: ${code(value)}`).join(", ")}}`;
  if (callee.type !== "Attribute" || keywords.length > 0) return undefined;
  const [owner, [argument]] = [code(callee.object), positional];
  if (callee.name === "format") return interpolated(callee.object, "{}", positional, code);
  if (callee.name === "replace") return replacedSome(owner, positional, code);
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
