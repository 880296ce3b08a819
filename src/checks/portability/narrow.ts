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
  const paths = new Set(scopes.flatMap((scope) => [...scope.keys()]));
  const entries = [...paths].flatMap((path) => {
    const known = scopes.flatMap((scope) => scope.get(path) ?? []);
    // A field that one way never tested goes back to what its name says.
    if (known.length < scopes.length && path.includes(".")) return [];
    // That a test was once asked of an unknown value is no sign that it ever passes.
    const kinds = [...union(...known)];
    const sure = kinds.includes("unknown") ? kinds.filter((kind) => kind === "unknown" || kind === "stale") : kinds;
    return [[path, new Set(sure)] as const];
  });
  return new Map(entries);
}

/** What is known once `test` has come out as `outcome`. */
export function narrowed(scope: Scope, test: Expression, outcome: boolean, of: (part: Expression) => Kinds): Scope {
  const knowing = (subject: Expression, change: (kinds: Kinds) => Kinds): Scope => {
    const path = pathOf(subject);
    return path === undefined ? scope : new Map(scope).set(path, change(scope.get(path) ?? of(subject)));
  };
  const passing = (subject: Expression, passes: readonly Kind[], passed: boolean): Scope =>
    knowing(subject, (kinds) => {
      if (!passed) return without(kinds, ...passes);
      const kept = [...kinds].filter((kind) => passes.includes(kind) || kind === "stale");
      // Several kinds pass `iterable`, so it says nothing certain of a value that we did not know.
      const assumed = passes.length > DICTS.length ? "unknown" : (passes[0] ?? "unknown");
      return new Set(kinds.has("unknown") || kept.length === 0 ? [...kept, assumed] : kept);
    });

  if (test.type === "Not") return narrowed(scope, test.operand, !outcome, of);
  if (test.type === "Logical") {
    const left = narrowed(scope, test.left, outcome, of);
    if ((test.operator === "and") === outcome) return narrowed(left, test.right, outcome, of);
    return joined([left, narrowed(narrowed(scope, test.left, !outcome, of), test.right, outcome, of)]);
  }
  if (test.type === "Test") {
    const passes = TESTS.get(test.name);
    return passes ? passing(test.operand, passes, outcome) : scope;
  }
  if (test.type === "Compare") {
    const [{ operator, operand } = {}] = test.rest;
    const withNone = operand?.type === "Constant" && operand.value === null && (operator === "==" || operator === "!=");
    return withNone ? passing(test.first, ["none"], outcome === (operator === "==")) : scope;
  }
  return outcome ? knowing(test, (kinds) => without(kinds, "none")) : scope;
}
