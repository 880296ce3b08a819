import { spend } from "../budget.ts";
import { fail, pastLimit } from "../errors.ts";
import { TEMPLATE_LIMITS } from "../limits.ts";
import { Macro, type Signature } from "../runtime/macro.ts";
import type * as Ast from "../syntax/ast.ts";
import type { Str } from "../text/str.ts";
import { Undefined } from "../values/value.ts";
import { within, type Context } from "./context.ts";
import { compileExpression } from "./expressions.ts";
import { Frame, Sink, type Evaluate, type Execute } from "./frame.ts";
import { asksFor, type Scope } from "./scope.ts";
import { callLevels, sizeOf } from "./size.ts";
import { runSteps } from "./steps.ts";

/** Runs in a new frame, and gives what was written. `levels` stands for the stack that `run` may use. */
export function runCall(outer: Frame, scope: Scope, levels: number, run: Execute): Str {
  const { render } = outer;
  const { at } = render;
  if ((render.calls += levels) > TEMPLATE_LIMITS.calls) pastLimit("calls");
  const frame = new Frame(render, outer, scope.layout.size, new Sink());
  run(frame);
  render.calls -= levels;
  render.at = at;
  return frame.sink.text;
}

type Definition = Ast.Macro | Ast.CallBlock | Ast.Generation;

function signatureOf(node: Definition, parameters: readonly Ast.Parameter[]): Signature {
  const names = parameters.map(({ name }) => name);
  const implicit = (name: string) => !names.includes(name) && asksFor(name, node.body);
  const usesCaller = asksFor("caller", node.body);
  if (usesCaller && parameters.some(({ name, fallback }) => name === "caller" && !fallback)) {
    fail("syntax", 'a parameter named "caller" needs a default', node);
  }
  const name = node.type === "Macro" ? node.name : null;
  return { name, names, usesCaller, kwargs: implicit("kwargs"), varargs: implicit("varargs") };
}

export function compileMacro(node: Definition, context: Context): Evaluate<Macro> {
  const parameters = node.type === "Generation" ? [] : node.parameters;
  const signature = signatureOf(node, parameters);
  const scope = context.scope.callable();
  const slots = Macro.boundNames(signature).map((name) => scope.declare(name));
  const fallbacks = parameters.flatMap(({ fallback }) => fallback ?? []);
  const inner = within(context, scope.analyse(fallbacks).analyse(node.body));
  const defaults = parameters.map(({ name, fallback }, index) => {
    const missing = new Undefined(`parameter '${name}' was not provided`);
    const value = fallback ? compileExpression(fallback, { ...inner, inDefault: true }) : () => missing;
    return { slot: slots[index] as number, value };
  });
  const body = context.compileBody(node.body, inner);
  const weight = sizeOf(fallbacks) + slots.length;
  const levels = callLevels(node);

  return (outer) =>
    new Macro(signature, (values) =>
      runCall(outer, scope, levels, (frame) => {
        spend(weight);
        for (let index = 0; index < slots.length; index++) frame.slots[slots[index] as number] = values[index];
        scope.enter(frame);
        for (const { slot, value } of defaults) if (frame.slots[slot] === undefined) frame.slots[slot] = value(frame);
        runSteps(body, frame);
      }),
    );
}
