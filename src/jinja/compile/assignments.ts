import { fail, unsupported } from "../errors.ts";
import type { NamespaceTarget, Target } from "../syntax/ast.ts";
import { compact } from "../text/compact.ts";
import { Dict } from "../values/dict.ts";
import { Namespace } from "../values/namespace.ts";
import { unpack } from "../values/sequences.ts";
import type { Value } from "../values/value.ts";
import type { Context } from "./context.ts";
import { compileName } from "./expressions.ts";
import type { Evaluate, Execute, Frame } from "./frame.ts";
import type { Operand } from "./operand.ts";

export type Assign = (frame: Frame, value: Value) => void;

function compileNamespace(target: NamespaceTarget, context: Context, unchecked: boolean): Evaluate<Namespace> {
  const variable = compileName(target, context);
  return (frame) => {
    const owner = variable.read(frame);
    // Jinja's set block skips this check, and so can change a dict.
    if (owner instanceof Dict && unchecked) unsupported("changing a dict with a set block", target);
    return owner instanceof Namespace ? owner : fail("type", "cannot assign attribute on non-namespace object", target);
  };
}

export function compileTarget(target: Target, context: Context, inSetBlock = false): Assign {
  if (target.type === "NameTarget") {
    const { slot } = context.scope.variable(target.name);
    return (frame, value) => void (frame.slots[slot] = value);
  }
  if (target.type === "NamespaceTarget") {
    const owner = compileNamespace(target, context, inSetBlock);
    const attribute = compact(target.attribute);
    return (frame, value) => owner(frame).attributes.set(attribute, value, attribute);
  }
  const items = target.items.map((item) => compileTarget(item, context));
  return (frame, value) => {
    frame.render.at = target;
    const values = unpack(value, items.length);
    items.forEach((assign, index) => assign(frame, values[index] as Value));
  };
}

export function compileAssignment(target: Target, value: Operand, context: Context): Execute {
  const assign = compileTarget(target, context);
  return (frame) => assign(frame, value.read(frame));
}
