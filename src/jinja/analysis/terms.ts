// A template as a graph: each value that it can compute is a term, made from other terms.
import type * as Ast from "../syntax/ast.ts";

/** A test that is known to have gone one way. For a loop, `test` is what decides whether it has a turn. */
export interface Condition {
  readonly test: Term;
  readonly holds: boolean;
  readonly outer: Condition | undefined;
}

type Shape<Kind extends string, Members = unknown> = Readonly<Members> & {
  readonly kind: Kind;
  /** Its index in the graph. Only a merge has operands that come after it. */
  readonly id: number;
  readonly operands: readonly Term[];
};

/** One place where an expression is evaluated. In a macro, it has a term for each call. */
export type Evaluation = Shape<
  "expression",
  {
    node: Ast.Expression;
    conditions: Condition | undefined;
    /** For an expression that only passes a value on: a name, a conditional, a macro's call or a namespace's member. */
    value?: Term | undefined;
    /** For one that makes something that can change, such as a namespace. */
    members?: Map<string, Merge> | undefined;
  }
>;

/** The first operand if `test` holds, and otherwise the second. */
export type Choice = Shape<"choice", { test: Term; conditions: Condition | undefined }>;

/**
 * Any of its operands.
 * - `parameter`: of a macro or a `with`.
 * - `rest`: a macro's `varargs` or `kwargs`.
 * - `member`: of a namespace, at any time. The first operand is what it starts as.
 * - `inherited`: what a variable that a loop sets holds before this turn has set it.
 * - `turns`: all that decides whether a loop has a turn, its list first.
 */
export type Merge = Shape<"merge", { role: "parameter" | "rest" | "member" | "inherited" | "turns" | "any" }> & {
  readonly operands: Term[];
};

export type Term =
  | Evaluation
  | Choice
  | Merge
  | Shape<"input", { name: string }>
  | Shape<"text", { node: Ast.Text; conditions: Condition | undefined }>
  /** What statements print, one after another. */
  | Shape<"output">
  /** An item of its operand: in a loop, or unpacked from `index`. */
  | Shape<"item", { index?: number }>
  /** The variable `loop`. */
  | Shape<"loop">
  | Shape<"macro">
  | Shape<"jump">
  | Shape<"nothing">;

export interface Graph {
  readonly terms: readonly Term[];
  /** The whole output. It includes what would be printed by macros that nothing is seen to call. */
  readonly output: Term;
  /** Names that the template may read before it sets them. */
  readonly inputs: ReadonlySet<string>;
  /** False if the template has more calls than can be followed. */
  readonly complete: boolean;
  termsOf(node: Ast.Node): readonly Evaluation[];
}

/** All that a term's value depends on. */
export function sourcesOf(term: Term): readonly Term[] {
  if (term.kind === "choice") return [term.test, ...term.operands];
  if (term.kind !== "expression") return term.operands;
  if (term.value) return [term.value];
  return term.members ? [...term.operands, ...term.members.values()] : term.operands;
}

/** The terms that `next` leads to from `starts`, which are among them. */
export function reachable(starts: Iterable<Term>, next: (term: Term) => Iterable<Term>): Set<Term> {
  const found = new Set(starts);
  for (const term of found) for (const each of next(term)) found.add(each);
  return found;
}

/** Outermost first. A long row of `elif`s is cut to its `most` nearest. */
export function conditionsIn(innermost: Condition | undefined, most = 100): Condition[] {
  const all: Condition[] = [];
  for (let each = innermost; each && all.length < most; each = each.outer) all.push(each);
  return all.toReversed();
}

/** What a name or a namespace's member stands for. */
export function resolved(term: Term): Term {
  let at = term;
  while (at.kind === "expression" && at.value && at.node.type !== "Logical") at = at.value;
  return at;
}

export const isTurns = (term: Term): term is Merge => term.kind === "merge" && term.role === "turns";

type Outcome = Pick<Condition, "test" | "holds">;

/** All that follows from a test going one way: each half of an `and` that holds, and of an `or` that does not. */
export function conjunctsOf({ test, holds }: Outcome): Outcome[] {
  const found: Outcome[] = [];
  const pending = [{ test, holds }];
  for (let next = pending.pop(); next && found.length < MOST_CONJUNCTS; next = pending.pop()) {
    const value = resolved(next.test);
    const node = value.kind === "expression" ? value.node : undefined;
    const splits = node?.type === "Not" || (node?.type === "Logical" && (node.operator === "and") === next.holds);
    const inner = node?.type === "Not" ? !next.holds : next.holds;
    if (splits) pending.push(...value.operands.map((operand) => ({ test: operand, holds: inner })).toReversed());
    else found.push(next);
  }
  return found;
}

const MOST_CONJUNCTS = 64;
