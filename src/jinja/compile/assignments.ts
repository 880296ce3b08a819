import { fail } from "../errors.ts";
import type { NamespaceTarget, Target } from "../syntax/ast.ts";
import { Namespace } from "../values/namespace.ts";
import { unpack } from "../values/sequences.ts";
import type { Value } from "../values/value.ts";
import type { Context } from "./context.ts";
import { compileName } from "./expressions.ts";
import type { Evaluate, Execute, Frame } from "./frame.ts";

export type Assign = (frame: Frame, value: Value) => void;

function compileNamespace(target: NamespaceTarget, context: Context): Evaluate<Namespace> {
  const read = compileName(target, context);
  return (frame) => {
    const owner = read(frame);
    return owner instanceof Namespace ? owner : fail("type", "cannot assign attribute on non-namespace object", target);
  };
}

export function compileTarget(target: Target, context: Context): Assign {
  if (target.type === "NameTarget") {
    const { slot } = context.scope.variable(target.name);
    return (frame, value) => void (frame.slots[slot] = value);
  }
  if (target.type === "NamespaceTarget") {
    const owner = compileNamespace(target, context);
    const { attribute } = target;
    return (frame, value) => owner(frame).attributes.set(attribute, value, attribute);
  }
  const items = target.items.map((item) => compileTarget(item, context));
  return (frame, value) => {
    frame.render.at = target;
    const values = unpack(value, items.length);
    items.forEach((assign, index) => assign(frame, values[index] as Value));
  };
}

export function compileAssignment(target: Target, value: Evaluate, context: Context): Execute {
  const assign = compileTarget(target, context);
  return (frame) => assign(frame, value(frame));
}
