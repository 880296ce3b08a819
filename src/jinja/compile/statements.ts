import { spendTime } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import type * as Ast from "../syntax/ast.ts";
import { countCodePoints } from "../text/code-points.ts";
import { plain, stamp, Traced, type Str } from "../text/str.ts";
import { toStr } from "../values/print.ts";
import { expectStr, isTruthy, NO_KEYWORDS, type Value } from "../values/value.ts";
import { compileAssignment, compileTarget, type Assign } from "./assignments.ts";
import { branch } from "./branches.ts";
import { compileCall } from "./calls.ts";
import { within, type Context } from "./context.ts";
import { compileExpression, originAt } from "./expressions.ts";
import { foldingOf } from "./folding.ts";
import { Frame, Sink, type Evaluate, type Execute } from "./frame.ts";
import { compileFor } from "./loops.ts";
import { compileMacro } from "./macros.ts";
import { sizeOf } from "./size.ts";

export function compileBody(body: Ast.Body, context: Context): Execute {
  const statements = body.map((statement) => compileStatement(statement, context));
  const weight = sizeOf(body);
  const [only] = statements;
  if (only && statements.length === 1) {
    return (frame) => {
      spendTime(weight);
      return only(frame);
    };
  }
  return (frame) => {
    spendTime(weight);
    for (let index = 0; index < statements.length; index++) {
      const jump = (statements[index] as Execute)(frame);
      if (jump !== undefined) return jump;
    }
    return undefined;
  };
}

function compileStatement(node: Ast.Statement, context: Context): Execute {
  switch (node.type) {
    case "Text": {
      const { text, start, end } = node;
      const str = context.mode === "plain" ? text : new Traced(text, originAt(node), { start, end });
      return (frame) => frame.sink.write(str);
    }
    case "Output": {
      const value = compileExpression(node.value, { ...context, folded: foldingOf(node.value) === "always" });
      return printing(node, value, toStr, context);
    }
    case "If":
      return compileIf(node, { ...context, conditional: true });
    case "For":
      return compileFor(node, context);
    case "Assign":
      return compileAssignment(node.target, compileExpression(node.value, context), context);
    case "AssignBlock":
      return compileCapture(node, compileTarget(node.target, context, true), context);
    case "FilterBlock":
      return compileCapture(node, printer(node, expectStr, context), context);
    case "With":
      return compileWith(node, context);
    case "Macro":
      return compileAssignment({ ...node, type: "NameTarget" }, compileMacro(node, context), context);
    case "CallBlock": {
      const call = compileCall(node.call, (part) => compileExpression(part, context), compileMacro(node, context));
      return printing(node, call, expectStr, context);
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

function printer(node: Ast.Statement, convert: (value: Value) => Str, context: Context): Assign {
  const origin = originAt(node.type === "Output" ? node.value : node);
  const site = { start: node.start, end: node.end };
  const traced = context.mode !== "plain";
  return (frame, value) => {
    frame.render.at = node;
    const str = typeof value === "string" ? value : convert(value);
    frame.sink.write(traced ? stamp(str, origin, site) : str);
  };
}

function printing(node: Ast.Statement, value: Evaluate, convert: (value: Value) => Str, context: Context): Execute {
  const print = printer(node, convert, context);
  return (frame) => print(frame, value(frame));
}

function compileIf(node: Ast.If, context: Context): Execute {
  const arms = node.arms.map(({ test, body }, position) => ({
    test: compileExpression(test, context),
    run: branch(node, position, context, compileBody(body, context)),
  }));
  const rest = node.otherwise ? compileBody(node.otherwise, context) : () => undefined;
  const otherwise = branch(node, arms.length, context, rest);
  if (arms[0] && arms.length === 1) {
    const { test, run } = arms[0];
    return (frame) => (isTruthy(test(frame)) ? run(frame) : otherwise(frame));
  }
  return (frame) => {
    for (const arm of arms) if (isTruthy(arm.test(frame))) return arm.run(frame);
    return otherwise(frame);
  };
}

function compileCapture(node: Ast.AssignBlock | Ast.FilterBlock, use: Assign, context: Context): Execute {
  const scope = context.scope.inner().analyse(node.body);
  if (node.type === "FilterBlock") scope.analyse([node.filter]);
  const inner = within(context, scope);
  const body = compileBody(node.body, inner);
  const result: Evaluate = node.filter ? compileExpression(node.filter, inner) : (frame) => frame.blockText;
  return (frame) => {
    const { sink } = frame;
    frame.sink = new Sink();
    scope.enter(frame);
    const jump = body(frame);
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
    compileAssignment(target, compileExpression(value, context), inner),
  );
  const body = compileBody(node.body, inner);
  return (frame) => {
    scope.enter(frame);
    for (const bind of bindings) bind(frame);
    return body(frame) ?? scope.leave(frame);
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
  const body = compileBody(node.body, within(context, scope));
  return (outer) => {
    const frame = new Frame(outer.render, outer, scope.layout.size, outer.sink);
    scope.enter(frame);
    body(frame);
  };
}
