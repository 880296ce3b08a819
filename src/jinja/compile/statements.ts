import { fail, unsupported } from "../errors.ts";
import type * as Ast from "../syntax/ast.ts";
import { countCodePoints } from "../text/code-points.ts";
import { plain, stamp } from "../text/str.ts";
import { expectStr, NO_KEYWORDS } from "../values/value.ts";
import { compileAssignment, compileTarget, type Assign } from "./assignments.ts";
import { compileCall } from "./calls.ts";
import { within, type Context } from "./context.ts";
import { compileExpression, compileOperand, originAt } from "./expressions.ts";
import { Frame, Sink, type Evaluate, type Execute } from "./frame.ts";
import { compileFor } from "./loops.ts";
import { compileMacro } from "./macros.ts";
import { Operand } from "./operand.ts";
import { runSteps } from "./steps.ts";

/** The statements that have no step of their own. */
export function compileStatement(
  node: Exclude<Ast.Statement, Ast.If | Ast.Text | Ast.Output>,
  context: Context,
): Execute {
  switch (node.type) {
    case "For":
      return compileFor(node, context);
    case "Assign":
      return compileAssignment(node.target, compileOperand(node.value, context), context);
    case "AssignBlock":
      return compileCapture(node, compileTarget(node.target, context, true), context);
    case "FilterBlock":
      return compileCapture(node, printer(node, context), context);
    case "With":
      return compileWith(node, context);
    case "Macro":
      return compileAssignment({ ...node, type: "NameTarget" }, Operand.computed(compileMacro(node, context)), context);
    case "CallBlock": {
      const caller = Operand.computed(compileMacro(node, context));
      const call = compileCall(node.call, context, (part) => compileOperand(part, context), caller);
      const print = printer(node, context);
      return (frame) => print(frame, call(frame));
    }
    case "Generation":
      return compileGeneration(node, context);
    case "Block":
      return compileBlock(node, context);
    case "Break":
    case "Continue": {
      const jump = node.type === "Break" ? "break" : "continue";
      return context.loops > 0 ? () => jump : fail("syntax", `"${jump}" is outside a loop`, node);
    }
    case "Load":
      return () => unsupported(`the "${node.tag}" tag, which needs a loader,`, node);
  }
}

/** Prints what a filter block or a call block gives. */
function printer(node: Ast.FilterBlock | Ast.CallBlock, context: Context): Assign {
  const origin = originAt(node);
  const site = { start: node.start, end: node.end };
  const traced = context.mode !== "plain";
  return (frame, value) => {
    frame.render.at = node;
    const str = expectStr(value);
    frame.sink.write(traced ? stamp(str, origin, site) : str);
  };
}

function compileCapture(node: Ast.AssignBlock | Ast.FilterBlock, use: Assign, context: Context): Execute {
  const scope = context.scope.inner().analyse(node.body);
  if (node.type === "FilterBlock") scope.analyse([node.filter]);
  const inner = within(context, scope);
  const body = context.compileBody(node.body, inner);
  const result: Evaluate = node.filter ? compileExpression(node.filter, inner) : (frame) => frame.blockText;
  return (frame) => {
    const { sink } = frame;
    frame.sink = new Sink();
    scope.enter(frame);
    const jump = runSteps(body, frame);
    frame.blockText = frame.sink.text;
    frame.sink = sink;
    if (jump) return jump;
    use(frame, result(frame));
    return scope.leave(frame);
  };
}

function compileWith(node: Ast.With, context: Context): Execute {
  const scope = context.scope.inner();
  for (const { target } of node.bindings) scope.declareTarget(target);
  const inner = within(context, scope.analyse(node.body));
  const bindings = node.bindings.map(({ target, value }) =>
    compileAssignment(target, compileOperand(value, context), inner),
  );
  const body = context.compileBody(node.body, inner);
  return (frame) => {
    scope.enter(frame);
    for (const bind of bindings) bind(frame);
    return runSteps(body, frame) ?? scope.leave(frame);
  };
}

function compileGeneration(node: Ast.Generation, context: Context): Execute {
  const macro = compileMacro(node, context);
  return (frame) => {
    const text = macro(frame).call([], NO_KEYWORDS);
    const { generations, output } = frame.render;
    // transformers counts from what the whole template has put out, even inside a macro or a set block.
    if (context.mode !== "plain")
      generations.push({ offset: plain(output.text).length, length: countCodePoints(text) });
    frame.sink.write(text);
  };
}

function compileBlock(node: Ast.Block, context: Context): Execute {
  if (context.blockNames.has(node.name)) fail("syntax", `the block "${node.name}" is defined twice`, node);
  context.blockNames.add(node.name);
  const scope = context.scope.block(node.scoped).analyse(node.body);
  const body = context.compileBody(node.body, within(context, scope));
  return (outer) => {
    const frame = new Frame(outer.render, outer, scope.layout.size, outer.sink);
    scope.enter(frame);
    runSteps(body, frame);
  };
}
