import { textOf } from "../../jinja/inspect.ts";
import type { Body, Expression, Node, Range } from "../../jinja/syntax/ast.ts";
import { children, walk } from "../../jinja/syntax/walk.ts";
import type { Flow } from "./flow/flow.ts";
import { calls, operandsOf, operationOf, SELECTIONS } from "./flow/operation.ts";
import { elementTaint, fieldTaint, NUMBERS, STEERING, Taint, WORDING } from "./flow/taint.ts";
import { numbersIn, stringsIn } from "./values.ts";

/** An expression that looks at a value, and so is a decision if that value comes from the request. */
export interface Decision {
  readonly node: Expression;
  /**
   * - `match`: compares, searches or looks up.
   * - `arithmetic`: calculates.
   * - `cut`: takes a part by position.
   * - `member`: asks for a tool's argument by name.
   */
  readonly form: "match" | "arithmetic" | "cut" | "member";
  readonly operands: readonly Expression[];
  /** The whole expression that it is part of. Decisions in one expression are reported together. */
  readonly site: Range;
  /** The conditions and loops that stand between the start of the template and it. */
  guards(): Range[];
  /** What data flow says that it depends on. A run can show more. */
  readonly taint: number;
  /** It asks only whether something is empty, first or last. It is tried like the others, but not listed. */
  readonly routine: boolean;
}

const words = (list: string): ReadonlySet<string> => new Set(list.split(" "));

const SEARCHES = words(
  "startswith endswith find rfind index rindex count replace split rsplit partition rpartition removeprefix " +
    "removesuffix strip lstrip rstrip trim translate get attr",
);
const CLASSIFIERS = words("isupper islower istitle isdigit isdecimal isnumeric isalpha isalnum isascii isprintable");
const TYPE_TESTS = words(
  "defined undefined none string mapping iterable sequence number integer float boolean true false callable escaped",
);

const isExpression = (node: Node): node is Expression =>
  !/^(Output|If|For|Assign|AssignBlock|With|FilterBlock|Macro|CallBlock|Generation|Block|Load)$/.test(node.type);

export function decisionsOf(body: Body, flow: Flow): Decision[] {
  const decisions: Decision[] = [];
  walk(body, (candidate, ancestors) => {
    const parent = ancestors.at(-1);
    const form = parent?.type === "Call" && parent.callee === candidate ? undefined : formOf(candidate, flow);
    if (!form || flow.constantOf(candidate) !== undefined) return;
    const node = candidate as Expression;
    const operands = operandsOf(node);
    const taint = steeringTaint(node, form, operands, flow);
    if (taint === Taint.none && (form !== "match" || isAboutKind(operands, flow))) return;
    const site = ancestors.find(isExpression) ?? node;
    const guards = (): Range[] => ancestors.flatMap((ancestor) => guardsOf(ancestor, node));
    decisions.push({ node, form, operands, site, guards, taint, routine: isRoutine(node, form, operands, flow) });
  });
  return decisions;
}

/** Such as `message.role == "user"`: most comparisons are of this sort, and none is worth watching. */
function isAboutKind(operands: readonly Expression[], flow: Flow): boolean {
  return operands.every((operand) => {
    const name =
      operand.type === "Attribute" ? operand.name : operand.type === "Item" ? constantText(operand.key, flow) : "";
    return name === "role" || name === "type" || flow.constantOf(operand) !== undefined;
  });
}

function formOf(node: Node, flow: Flow): Decision["form"] | undefined {
  const operation = operationOf(node);
  const [subject] = operation ? [operation.subject] : children(node);
  const onArguments = subject !== undefined && (flow.taintOf(subject) & Taint.arguments) !== 0;
  if (node.type === "Attribute") return onArguments ? "member" : undefined;
  if (node.type === "Compare") return "match";
  if (node.type === "Slice") return "cut";
  if (node.type === "Binary" || calls(node, "range")) return "arithmetic";
  if (node.type === "Item") {
    const key = flow.constantOf(node.key);
    if (key === undefined) return "match";
    return textOf(key) === undefined ? "cut" : onArguments ? "member" : undefined;
  }
  if (!operation) return undefined;
  const { name, args } = operation;
  if (node.type === "Test") return TYPE_TESTS.has(name) ? undefined : "match";
  if (name === "truncate" || name === "batch") return "cut";
  if (name === "get" && onArguments) return "member";
  if (name === "map") return SEARCHES.has(constantText(args[0], flow)) ? "match" : undefined;
  return CLASSIFIERS.has(name) || (args.length > 0 && (SEARCHES.has(name) || SELECTIONS.has(name)))
    ? "match"
    : undefined;
}

function constantText(node: Expression | undefined, flow: Flow): string {
  return (node && textOf(flow.constantOf(node) ?? null)) ?? "";
}

function steeringTaint(node: Expression, form: Decision["form"], operands: Expression[], flow: Flow): number {
  const [subject = Taint.none, ...others] = operands.map((operand) => flow.taintOf(operand));
  const rest = others.reduce((all, taint) => all | taint, 0);
  if (form === "member") return Taint.text;
  if (form === "arithmetic") {
    const numeric = operands.some((operand) => numbersIn(flow.constantOf(operand)).length > 0);
    return numeric || (node.type === "Binary" && node.operator === "*") ? (subject | rest) & NUMBERS : Taint.none;
  }
  if (form === "cut") {
    const length = subject & Taint.conversation ? Taint.count : subject & WORDING ? Taint.measure : Taint.none;
    return length | (rest & NUMBERS);
  }
  const name = operationOf(node)?.name ?? "";
  if (node.type === "Item" || name === "get" || name === "attr") return (others[0] ?? Taint.none) & STEERING;
  if (name.endsWith("attr")) {
    const path = constantText(operands[1], flow).split(".");
    return (path.reduce(fieldTaint, elementTaint(subject)) | rest) & STEERING;
  }
  return ((subject | rest) & STEERING) | (node.type === "Compare" && rest & Taint.arguments ? Taint.text : Taint.none);
}

function isRoutine(node: Expression, form: Decision["form"], operands: Expression[], flow: Flow): boolean {
  if (form === "member") return false;
  const name = operationOf(node)?.name ?? "";
  const constants = operands.map((operand) => flow.constantOf(operand));
  const taints = operands.map((operand) => flow.taintOf(operand));
  const hasNumber = constants.some((constant) => numbersIn(constant).some((number) => Math.abs(number) > 1));
  if (form === "cut") return !hasNumber || (node.type === "Item" && !((taints[0] ?? 0) & Taint.conversation));
  if (taints.some((taint) => taint & Taint.clock)) return false;
  const texts = constants.flatMap((constant) => stringsIn(constant));
  if (name.endsWith("attr") && SELECTIONS.has(name)) return operands.length < 4;
  if (hasNumber || texts.some((text) => text.trim() !== "")) return false;
  if (CLASSIFIERS.has(name) || (node.type === "Test" && operands.length === 1)) return false;
  // What is left has a known operand that is blank, 0 or 1, or sets one position or text against another.
  return constants.some((constant) => constant !== undefined) || !taints.some((taint) => taint & WORDING);
}

function guardsOf(ancestor: Node, node: Node): Range[] {
  switch (ancestor.type) {
    case "If":
      return ancestor.arms.map(({ test }) => test).filter(({ start }) => start <= node.start);
    case "For":
      return [ancestor.iterable, ancestor.filter ?? ancestor.iterable];
    case "Conditional":
      return [ancestor.test];
    case "Logical":
      return [ancestor.left];
    default:
      return [];
  }
}

export function contains(outer: Range, inner: Range): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}
