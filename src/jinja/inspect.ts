// What an analysis may do with the values that it meets in `intercept`.
import { withBudget } from "./budget.ts";
import { Render } from "./compile/frame.ts";
import { compileProgram } from "./compile/program.ts";
import { Fault } from "./errors.ts";
import { Float, orderedObject, type Json } from "./json.ts";
import { TEMPLATE_LIMITS } from "./limits.ts";
import type { Expression, Node } from "./syntax/ast.ts";
import { children } from "./syntax/walk.ts";
import { runsOf, Traced } from "./text/str.ts";
import type { Origin } from "./trace.ts";
import { Dict } from "./values/dict.ts";
import { Collection } from "./values/sequences.ts";
import { bare, isList, Sourced, strOf, textOf, type List, type Value } from "./values/value.ts";

export type { Intercept } from "./compile/frame.ts";
export { GLOBAL_NAMES } from "./runtime/globals.ts";
export { isTruthy, textOf, type Value } from "./values/value.ts";

/** A value can share its parts, and so be far larger than the memory it takes. No inspection looks at more of them. */
const MAX_PARTS = 20_000;
const CONSTANT_STEPS = 100_000;

function itemsOf(value: Value): List | undefined {
  if (isList(value)) return value;
  return value instanceof Collection ? value.items : undefined;
}

/** Undefined for what JSON cannot hold, such as an undefined value or a macro, and for a huge value. */
export function toJson(root: Value): Json | undefined {
  let parts = 0;
  const convertAll = (values: List, depth: number): Json[] | undefined => {
    if ((parts += values.length) > MAX_PARTS || depth > TEMPLATE_LIMITS.valueDepth) return undefined;
    const items = values.map((item) => convert(item, depth + 1));
    return items.every((item) => item !== undefined) ? items : undefined;
  };
  const convert = (boxed: Value, depth: number): Json | undefined => {
    const value = bare(boxed);
    if (value instanceof Float) return Number.isInteger(value.value) ? value : value.value;
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Dict) {
      const values = convertAll(value.values, depth);
      const names = values && value.keys.map(textOf);
      if (!values || !names?.every((name) => name !== undefined)) return undefined;
      return orderedObject(names.map((name, index) => [name, values[index] as Json]));
    }
    const items = itemsOf(value);
    return items ? convertAll(items, depth) : textOf(value);
  };
  return convert(root, 0);
}

/** Where the text and the scalars in a value of a traced render came from, each origin once. */
export function originsOf(root: Value): Origin[] {
  const origins = new Set<Origin>();
  const pending = [root];
  for (const value of pending) {
    const str = strOf(value);
    if (value instanceof Sourced) origins.add(value.origin);
    else if (str instanceof Traced) {
      const runs = str.text === "" ? [str] : runsOf(str);
      for (const { origin } of runs) if (origin) origins.add(origin);
    } else {
      const room = MAX_PARTS - pending.length;
      const parts = value instanceof Dict ? [value.values, value.keys] : [itemsOf(value) ?? []];
      if (room > 0) for (const part of parts) pending.push(...part.slice(0, room));
    }
  }
  return [...origins];
}

function isClosed(node: Node, variables: ReadonlyMap<string, Value>): boolean {
  if (node.type === "Name") return variables.has(node.name);
  return node.type !== "BlockText" && children(node).every((child) => isClosed(child, variables));
}

/** The value of an expression that reads only `variables`. Undefined if it reads another, fails or costs too much. */
export function evaluateConstant(
  expression: Expression,
  variables: ReadonlyMap<string, Value> = new Map(),
): Value | undefined {
  if (!isClosed(expression, variables)) return undefined;
  let result: Value | undefined;
  const { start, end } = expression;
  const target = { type: "NameTarget", name: "", start, end } as const;
  const render = new Render(
    (name) => variables.get(name),
    (node, value) => (node === expression ? (result = value) : value),
  );
  try {
    withBudget(CONSTANT_STEPS, () =>
      compileProgram([{ type: "Assign", target, value: expression, start, end }], "intercepted", new Map())(render),
    );
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
  }
  return result;
}
