import { textOf } from "../jinja/inspect.ts";
import type { Body, Expression, Node, Range } from "../jinja/syntax/ast.ts";
import { walk } from "../jinja/syntax/walk.ts";
import type { Flow } from "./flow/flow.ts";
import { makesKeys, questionOf, spreadOf, type Question } from "./flow/names.ts";
import { calls, CLASSIFIERS, operandsOf, operationOf, SELECTIONS } from "../jinja/analysis/operation.ts";
import { elementTaint, LABELS, LISTS, NUMBERS, STEERING, Taint, WORDING } from "./flow/taint.ts";
import { matchesWhole, weighsWording } from "./flow/wholes.ts";
import { numbersIn, stringsIn } from "./values.ts";

/** An expression that looks at a value, and so is a decision if that value comes from the request. */
export interface Decision {
  readonly node: Expression;
  /**
   * - `match`: compares, searches or looks up.
   * - `arithmetic`: calculates.
   * - `cut`: takes a part by position.
   * - `member`: asks by name for a tool's argument, or for another key that the request chooses.
   * - `keys`: makes keys or keywords of the request's text.
   */
  readonly form: "match" | "arithmetic" | "cut" | "member" | "keys";
  readonly question: Question | undefined;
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
const TYPE_TESTS = words(
  "defined undefined none string mapping iterable sequence number integer float boolean true false callable escaped",
);

/** Asking one of these for its third item asks how long it is. */
const INDEXED = Taint.conversation | Taint.tool | Taint.documents;

export const isExpression = (node: Node): node is Expression =>
  !/^(Output|If|For|Assign|AssignBlock|With|FilterBlock|Macro|CallBlock|Generation|Block|Load)$/.test(node.type);

export function decisionsOf(body: Body, flow: Flow): Decision[] {
  const decisions: Decision[] = [];
  walk(body, (candidate, ancestors) => {
    const parent = ancestors.at(-1);
    if (parent?.type === "Call" && parent.callee === candidate) return;
    const question = questionOf(candidate, flow);
    const form = formOf(candidate, question, flow);
    if (!form || flow.constants.at(candidate) !== undefined) return;
    const node = candidate as Expression;
    const operands = operandsOf(node);
    const steering = steeringTaint(node, form, operands, flow);
    const labels = form === "match" ? labelTaint(node, operands, flow) : Taint.none;
    const taint = steering | labels | (question ? Taint.text : Taint.none);
    if (taint === Taint.none && (form !== "match" || isAboutKind(operands, flow))) return;
    const site = ancestors.find(isExpression) ?? node;
    const guards = (): Range[] => ancestors.flatMap((ancestor) => guardsOf(ancestor, node));
    const routine =
      !question && (isRoutine(node, form, operands, flow) || (taint === Taint.id && !hasText(operands, flow)));
    decisions.push({ node, form, question, operands, site, guards, taint, routine });
  });
  return decisions;
}

/** Such as `message.role == "user"`: most comparisons are of this sort, and none is worth watching. */
function isAboutKind(operands: readonly Expression[], flow: Flow): boolean {
  return operands.every((operand) => {
    const name =
      operand.type === "Attribute" ? operand.name : operand.type === "Item" ? constantText(operand.key, flow) : "";
    return name === "role" || name === "type" || flow.constants.at(operand) !== undefined;
  });
}

/** What an operation looks for without being told. */
export const impliedNeedles = (node: Node): string[] => (operationOf(node)?.name === "splitlines" ? ["\n"] : []);

function formOf(node: Node, question: Question | undefined, flow: Flow): Decision["form"] | undefined {
  const operation = operationOf(node);
  if (question) return SELECTIONS.has(operation?.name ?? "") ? "match" : "member";
  if (makesKeys(node, flow) || spreadOf(node, flow)) return "keys";
  if (node.type === "Compare" || weighsWording(node, flow)) return "match";
  if (node.type === "Slice") return "cut";
  if (node.type === "Binary" || calls(node, "range")) return "arithmetic";
  if (node.type === "Item") {
    const key = flow.constants.at(node.key);
    if (key === undefined) return "match";
    return textOf(key) === undefined ? "cut" : undefined;
  }
  if (!operation) return undefined;
  const { name, args } = operation;
  if (node.type === "Test") return TYPE_TESTS.has(name) ? undefined : "match";
  if ((name === "int" || name === "float") && flow.taintOf(operation.subject) & (Taint.content | Taint.text))
    return "match";
  if (impliedNeedles(node).length > 0) return "match";
  if (name === "truncate" || name === "batch") return "cut";
  if (name === "get" && flow.taintOf(operation.subject) & Taint.arguments) return "member";
  if (name === "map") return SEARCHES.has(constantText(args[0], flow)) ? "match" : undefined;
  return CLASSIFIERS.has(name) || (args.length > 0 && (SEARCHES.has(name) || SELECTIONS.has(name)))
    ? "match"
    : undefined;
}

function constantText(node: Expression | undefined, flow: Flow): string {
  return flow.constants.textAt(node) ?? "";
}

function hasText(operands: readonly Expression[], flow: Flow): boolean {
  return operands.some((operand) => stringsIn(flow.constants.at(operand)).some((text) => text.trim() !== ""));
}

/** Of what a dotted `path` finds in each item of a list. */
function attributeTaint(list: number, path: Expression | undefined, flow: Flow): number {
  return flow.fieldOf(elementTaint(list), constantText(path, flow));
}

/** A label counts where it meets the template's own text. An id is also tried against a number. */
function labelTaint(node: Expression, operands: Expression[], flow: Flow): number {
  const name = operationOf(node)?.name ?? "";
  const taints = operands.map((operand) => flow.taintOf(operand));
  const [subject = Taint.none, key = Taint.none] = taints;
  const all = taints.reduce((union, taint) => union | taint, 0);
  if (node.type === "Item" || name === "get") return hasText(operands.slice(0, 1), flow) ? key & LABELS : Taint.none;
  if (name.endsWith("attr"))
    return hasText(operands.slice(3), flow) ? attributeTaint(subject, operands[1], flow) & LABELS : Taint.none;
  if (hasText(operands, flow)) return all & LABELS;
  return operands.some((operand) => numbersIn(flow.constants.at(operand)).length > 0) ? all & Taint.id : Taint.none;
}

function steeringTaint(node: Expression, form: Decision["form"], operands: Expression[], flow: Flow): number {
  const [subject = Taint.none, ...others] = operands.map((operand) => flow.taintOf(operand));
  const rest = others.reduce((all, taint) => all | taint, 0);
  if (form === "member" || form === "keys" || weighsWording(node, flow)) return Taint.text;
  if (form === "match" && matchesWhole(operands, flow)) return Taint.text;
  if (form === "arithmetic") {
    const numeric = operands.some((operand) => numbersIn(flow.constants.at(operand)).length > 0);
    return numeric || (node.type === "Binary" && node.operator === "*") ? (subject | rest) & NUMBERS : Taint.none;
  }
  if (form === "cut") {
    const length = subject & Taint.conversation ? Taint.count : subject & WORDING ? Taint.measure : Taint.none;
    return length | (subject & LISTS ? Taint.amount : Taint.none) | (rest & NUMBERS);
  }
  const name = operationOf(node)?.name ?? "";
  if (node.type === "Item" || name === "get" || name === "attr") return (others[0] ?? Taint.none) & STEERING;
  if (name.endsWith("attr")) return (attributeTaint(subject, operands[1], flow) | rest) & STEERING;
  return ((subject | rest) & STEERING) | (node.type === "Compare" && rest & Taint.arguments ? Taint.text : Taint.none);
}

function isRoutine(node: Expression, form: Decision["form"], operands: Expression[], flow: Flow): boolean {
  if (form === "member" || form === "keys" || weighsWording(node, flow) || matchesWhole(operands, flow)) return false;
  const name = operationOf(node)?.name ?? "";
  const constants = operands.map((operand) => flow.constants.at(operand));
  const taints = operands.map((operand) => flow.taintOf(operand));
  const hasNumber = constants.some((constant) => numbersIn(constant).some((number) => Math.abs(number) > 1));
  if (form === "cut") return !hasNumber || (node.type === "Item" && !((taints[0] ?? 0) & INDEXED));
  if (taints.some((taint) => taint & Taint.clock)) return false;
  const texts = constants.flatMap((constant) => stringsIn(constant));
  if (name.endsWith("attr") && SELECTIONS.has(name)) return operands.length < 4;
  if (hasNumber || texts.some((text) => text.trim() !== "")) return false;
  if (CLASSIFIERS.has(name) || name === "int" || name === "float" || (node.type === "Test" && operands.length === 1))
    return false;
  // What is left has a known operand that is blank, 0 or 1, or sets one position or text against another.
  const isKnown = constants.some((constant) => constant !== undefined) || impliedNeedles(node).length > 0;
  return isKnown || !taints.some((taint) => taint & WORDING);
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
