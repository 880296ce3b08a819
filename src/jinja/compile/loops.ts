import { COST, spend, spendTime } from "../budget.ts";
import { fail, pastLimit } from "../errors.ts";
import { TEMPLATE_LIMITS } from "../limits.ts";
import { Loop } from "../runtime/loop.ts";
import type { Body, Expression, For, Node, Target } from "../syntax/ast.ts";
import { children } from "../syntax/walk.ts";
import type { Str } from "../text/str.ts";
import { iterate, Lazy, Tuple } from "../values/sequences.ts";
import { isTruthy, type Value } from "../values/value.ts";
import { compileTarget } from "./assignments.ts";
import { branch, branchStep } from "./branches.ts";
import { within, type Context } from "./context.ts";
import { compileExpression, compileName, compileOperand } from "./expressions.ts";
import { Frame, type Evaluate, type Execute, type Jump } from "./frame.ts";
import { runCall } from "./macros.ts";
import { callLevels, sizeOf } from "./size.ts";
import { runSteps } from "./steps.ts";

type Items = (frame: Frame, iterable: Value) => Iterable<Value>;
type RunLoop = (frame: Frame, iterable: Value, depth: number, recurse?: (items: Value) => Value) => Jump | void;

export function compileFor(node: For, context: Context): Execute {
  forbidAssigningLoop(node);
  const iterable = compileOperand(node.iterable, context);
  if (!node.recursive) {
    const run = compileLoop(node, context);
    return (frame) => run(frame, iterable.read(frame), 0);
  }
  const scope = context.scope.callable();
  const run = compileLoop(node, within(context, scope));
  const levels = callLevels(node);
  const descend = (outer: Frame, items: Value, depth: number): Str =>
    runCall(outer, scope, levels, (frame) => run(frame, items, depth, (inner) => descend(outer, inner, depth + 1)));
  return (frame) => frame.sink.write(descend(frame, iterable.read(frame), 0));
}

function forbidAssigningLoop(node: Node): void {
  if (node.type === "NameTarget" && node.name === "loop") fail("syntax", 'cannot assign to "loop" in a loop', node);
  // An inner loop checks itself.
  for (const child of children(node)) if (child.type !== "For") forbidAssigningLoop(child);
}

function compileLoop(node: For, context: Context): RunLoop {
  if (context.loops >= TEMPLATE_LIMITS.loops) pastLimit("loops", node);
  const scope = context.scope.inner();
  const loopSlot = scope.declare("loop");
  scope.declareTarget(node.target);
  const inner = { ...within(context, scope.analyse(node.body)), loops: context.loops + 1 };
  const assign = compileTarget(node.target, inner);
  const slot = node.target.type === "NameTarget" ? scope.variable(node.target.name).slot : undefined;
  const body = branchStep(node, 0, context, context.compileBody(node.body, inner));
  const filtered = node.filter && compileFilter(node, node.filter, context);
  const otherwise =
    node.otherwise && branch(node, node.filter ? 3 : 1, context, compileScoped(node.otherwise, context));
  const weight = COST.item + sizeOf([node.target]);

  return (frame, iterable, depth, recurse) => {
    frame.render.at = node.iterable;
    const loop = new Loop(filtered ? filtered(frame, iterable) : iterate(iterable), depth, recurse);
    // Jinja runs the else unless some pass reached the end of the body.
    let completed = false;
    for (let item = loop.advance(); item !== undefined; item = loop.advance()) {
      spendTime(weight);
      frame.slots[loopSlot] = loop;
      if (slot === undefined) assign(frame, item);
      else frame.slots[slot] = item;
      scope.enter(frame);
      const jump = runSteps(body, frame);
      if (jump === "break") break;
      completed ||= jump === undefined;
      frame.render.at = node.iterable;
    }
    scope.leave(frame);
    return completed ? undefined : otherwise?.(frame);
  };
}

function compileScoped(body: Body, context: Context): Execute {
  const scope = context.scope.inner().analyse(body);
  const steps = context.compileBody(body, within(context, scope));
  return (frame) => {
    scope.enter(frame);
    const jump = runSteps(steps, frame);
    if (!jump) scope.leave(frame);
    return jump;
  };
}

/** The filter runs as the loop asks for items, so it sees what the body has changed so far. */
function compileFilter(node: For, filter: Expression, context: Context): Items {
  const scope = context.scope.callable();
  scope.declareTarget(node.target);
  const inner = within(context, scope.analyse([filter]));
  const assign = compileTarget(node.target, inner);
  const test = compileExpression(filter, inner);
  const kept = branch(node, 1, context, compileTargetValue(node.target, inner));
  const dropped = branch(node, 2, context, () => undefined);
  const weight = COST.object + sizeOf([node.target, filter]);
  function* select(frame: Frame, iterable: Value): Generator<Value> {
    scope.enter(frame);
    for (const item of iterate(iterable)) {
      spend(weight);
      assign(frame, item);
      if (isTruthy(test(frame))) yield kept(frame);
      else dropped(frame);
    }
  }
  return (outer, iterable) =>
    new Lazy(select(new Frame(outer.render, outer, scope.layout.size, outer.sink), iterable)).iterate();
}

/** A filtered loop passes on its target, so an unpacked list goes on as a tuple. */
function compileTargetValue(target: Target, context: Context): Evaluate {
  if (target.type !== "TupleTarget") return compileName(target, context).toClosure();
  const items = target.items.map((item) => compileTargetValue(item, context));
  return (frame) => new Tuple(items.map((item) => item(frame)));
}
