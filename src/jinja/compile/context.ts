import type { Library } from "../filters/registry.ts";
import type { Body } from "../syntax/ast.ts";
import type { Scope } from "./scope.ts";
import type { Next } from "./steps.ts";

export type Mode = "plain" | "traced" | "intercepted";

/** The id of each node's first branch, by its type and range, which outlast a rewrite. */
export type FirstBranches = ReadonlyMap<string, number>;

/** Where a node is being compiled. */
export interface Context {
  readonly mode: Mode;
  readonly scope: Scope;
  /** Directly under a condition, an unknown filter or test is an error only if it runs. */
  readonly conditional: boolean;
  /** The loops around it, within the same macro. */
  readonly loops: number;
  /** In a parameter's default, where a later parameter may have no value yet. */
  readonly inDefault: boolean;
  /** In a `{{ }}` that is constant throughout, which Jinja prints while it compiles. */
  readonly folded: boolean;
  readonly firstBranches: FirstBranches;
  readonly library: Library;
  readonly blockNames: Set<string>;
  readonly compileBody: (body: Body, context: Context) => Next;
}

export function within(context: Context, scope: Scope): Context {
  return { ...context, scope, conditional: false, loops: scope.layout === context.scope.layout ? context.loops : 0 };
}
