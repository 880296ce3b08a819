import type { Expression } from "../../jinja/syntax/ast.ts";
import { DICTS, LISTS, union, without, type Kind, type Kinds } from "./kinds.ts";

/** What is known of variables and their fields at one point, by path. */
export type Scope = Map<string, Kinds>;

/** The kinds that pass each test. */
const TESTS = new Map<string, readonly Kind[]>([
  ["string", ["string"]],
  ["number", ["number"]],
  ["boolean", ["boolean"]],
  ["none", ["none"]],
  ["mapping", DICTS],
  ["iterable", [...LISTS, ...DICTS, "string"]],
  ["sequence", [...LISTS, ...DICTS, "string"]],
]);

/** The same for `a.b` and `a["b"]`. */
export function pathOf(node: Expression): string | undefined {
  if (node.type === "Name") return node.name;
  if (node.type !== "Attribute" && node.type !== "Item") return undefined;
  const object = pathOf(node.object);
  if (object === undefined) return undefined;
  if (node.type === "Attribute") return `${object}.${node.name}`;
  if (node.key.type === "Constant") return `${object}.${String(node.key.value?.valueOf())}`;
  return node.key.type === "Name" ? `${object}.[${node.key.name}]` : undefined;
}

/** What is known wherever any of these ways leads. */
export function joined(scopes: readonly Scope[]): Scope {
  if (scopes[0] && scopes.every((scope) => scope === scopes[0])) return scopes[0];
  const paths = new Set(scopes.flatMap((scope) => [...scope.keys()]));
  const entries = [...paths].flatMap((path) => {
    const known = scopes.flatMap((scope) => scope.get(path) ?? []);
    if (known.length === scopes.length && known.every((kinds) => kinds === known[0]))
      return [[path, known[0] as Kinds] as const];
    // A field that one way never tested goes back to what its name says.
    if (known.length < scopes.length && path.includes(".")) return [];
    // That a test was once asked of an unknown value is no sign that it ever passes.
    const kinds = [...union(...known)];
    const sure = kinds.includes("unknown") ? kinds.filter((kind) => kind === "unknown" || kind === "stale") : kinds;
    return [[path, new Set(sure)] as const];
  });
  return new Map(entries);
}

/** Scopes are copied at each branch, so only this many of a template's names are followed. */
const MAX_PATHS = 200;

export function hasRoomFor(scope: Scope, path: string): boolean {
  return scope.has(path) || scope.size < MAX_PATHS;
}

type KindsOf = (expression: Expression) => Kinds;
type Outcomes = readonly [ifTrue: Scope, ifFalse: Scope];

/** What is known after each outcome of `test`. */
export function outcomes(scope: Scope, test: Expression, of: KindsOf): Outcomes {
  if (test.type === "Not") return swapped(outcomes(scope, test.operand, of));
  if (test.type === "Logical") {
    const [leftTrue, leftFalse] = outcomes(scope, test.left, of);
    const [rightTrue, rightFalse] = outcomes(test.operator === "and" ? leftTrue : leftFalse, test.right, of);
    return test.operator === "and"
      ? [rightTrue, joined([leftFalse, rightFalse])]
      : [joined([leftTrue, rightTrue]), rightFalse];
  }
  if (test.type === "Test") return split(scope, test.operand, TESTS.get(test.name), of);
  if (test.type !== "Compare") return [split(scope, test, ["none"], of)[1], scope];
  const [{ operator, operand } = {}] = test.rest;
  const withNone = operand?.type === "Constant" && operand.value === null;
  const ifEqual = split(scope, test.first, withNone ? ["none"] : undefined, of);
  return operator === "!=" ? swapped(ifEqual) : ifEqual;
}

const swapped = ([ifTrue, ifFalse]: Outcomes): Outcomes => [ifFalse, ifTrue];

function split(scope: Scope, subject: Expression, passes: readonly Kind[] | undefined, of: KindsOf): Outcomes {
  const path = pathOf(subject);
  if (!passes || path === undefined || !hasRoomFor(scope, path)) return [scope, scope];
  const kinds = scope.get(path) ?? of(subject);
  const kept = [...kinds].filter((kind) => passes.includes(kind) || kind === "stale");
  // Several kinds pass `iterable`, so it says nothing certain of a value that we did not know.
  const assumed = passes.length > DICTS.length ? "unknown" : (passes[0] ?? "unknown");
  const passed = new Set(kinds.has("unknown") || kept.length === 0 ? [...kept, assumed] : kept);
  return [new Map(scope).set(path, passed), new Map(scope).set(path, without(kinds, ...passes))];
}
