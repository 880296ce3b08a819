// A body runs as a graph of steps, in one loop. Printing, assigning and deciding, which are most of what a template
// does, then cost no call of a closure. Every other statement is a step that calls one.
import { spendTime } from "../budget.ts";
import type { Range } from "../syntax/ast.ts";
import { plain, Traced } from "../text/str.ts";
import { contains, equals } from "../values/compare.ts";
import { Dict } from "../values/dict.ts";
import { toStr } from "../values/print.ts";
import { isTruthy, strOf, Undefined, type Value } from "../values/value.ts";
import type { Execute, Frame, Jump } from "./frame.ts";
import { Operand } from "./operand.ts";

/** `equals` and `contains` are about the step's text. */
export type Question = "truthy" | "equals" | "contains" | "defined" | "string";
type Kind = "print" | "assign" | "branch" | "execute" | Question;

/** Where to go on. Undefined is the end of the body. */
export type Next = Step | undefined;
/** Compiled code, which gives its first step once it is told what follows it. */
export type Link = (next: Next) => Next;

type Details = Partial<Pick<Step, "operand" | "text" | "index" | "execute" | "otherwise">>;

const NO_OPERAND = Operand.constant(null);

/** One class for every kind, so that V8 sees one shape. */
export class Step {
  readonly kind: Kind;
  /** What is blamed for a failure. */
  readonly node: Range;
  readonly operand: Operand;
  readonly text: string;
  /** The slot to assign, or the id of the branch. */
  readonly index: number;
  readonly execute: Execute | undefined;
  readonly next: Next;
  /** Where a question leads when the answer is no. */
  readonly otherwise: Next;
  /** What it costs, apart from the bodies in it. */
  weight = 0;

  constructor(kind: Kind, node: Range, next: Next, details: Details) {
    this.kind = kind;
    this.node = node;
    this.operand = details.operand ?? NO_OPERAND;
    this.text = details.text ?? "";
    this.index = details.index ?? 0;
    this.execute = details.execute;
    this.next = next;
    this.otherwise = details.otherwise;
  }
}

export function runSteps(first: Next, frame: Frame): Jump {
  // The graph has no cycle, so it can be paid for afterwards.
  let weight = 0;
  let jump: Jump | void;
  for (let step = first; step !== undefined && jump === undefined;) {
    const { kind, execute } = step;
    weight += step.weight;
    if (execute !== undefined) {
      jump = execute(frame);
      step = step.next;
      continue;
    }
    const value = step.operand.read(frame);
    if (kind === "print") {
      frame.render.at = step.node;
      frame.sink.write(typeof value === "string" ? value : toStr(value));
    } else if (kind === "assign") frame.slots[step.index] = value;
    else if (kind === "branch") frame.render.branches.add(step.index);
    else if (!holds(step, value, frame)) {
      step = step.otherwise;
      continue;
    }
    step = step.next;
  }
  spendTime(weight);
  return jump ?? undefined;
}

function holds({ kind, text, node }: Step, value: Value, frame: Frame): boolean {
  if (kind === "truthy") return isTruthy(value);
  if (kind === "defined") return !(value instanceof Undefined);
  if (kind === "string") return strOf(value) !== undefined;
  if (kind === "equals") {
    if (typeof value === "string") return value === text;
    return value instanceof Traced ? plain(value) === text : equals(value, text);
  }
  if (value instanceof Dict) return value.getByName(text) !== undefined;
  frame.render.at = node;
  return contains(value, text);
}
