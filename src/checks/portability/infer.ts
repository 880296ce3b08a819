// Follows a template from top to bottom, and notes the kinds of value that each expression may have there.
import type { Assign, Body, Expression, For, Node, Statement, Target } from "../../jinja/syntax/ast.ts";
import { children } from "../../jinja/syntax/walk.ts";
import {
  isOnly,
  itemKinds,
  only,
  REQUEST_VARIABLES,
  resultKinds,
  union,
  UNKNOWN,
  without,
  type Kinds,
} from "./kinds.ts";
import { hasRoomFor, joined, outcomes, pathOf, type Scope } from "./narrow.ts";

/** Far more than any real template has. Past it, tests no longer tell anything, which bounds the work. */
const MAX_TESTS = 5000;

export function inferKinds(body: Body): (expression: Expression) => Kinds {
  const found = new Map<Expression, Kinds>();
  const kindsOf = (expression: Expression): Kinds => found.get(expression) ?? UNKNOWN;
  const valueOf = (expression: Expression): Kinds => without(kindsOf(expression), "stale");

  let tests = 0;
  const after = (test: Expression, scope: Scope): readonly [Scope, Scope] =>
    ++tests > MAX_TESTS ? [scope, scope] : outcomes(scope, test, kindsOf);

  function read(node: Expression, scope: Scope): void {
    if (node.type === "Logical") {
      read(node.left, scope);
      read(node.right, after(node.left, scope)[node.operator === "and" ? 0 : 1]);
    } else if (node.type === "Conditional") {
      read(node.test, scope);
      const [ifTrue, ifFalse] = after(node.test, scope);
      read(node.whenTrue, ifTrue);
      if (node.whenFalse) read(node.whenFalse, ifFalse);
    } else for (const child of children(node)) read(child as Expression, scope);
    found.set(node, scope.get(pathOf(node) ?? "") ?? resultKinds(node, valueOf));
  }

  function loop(node: For, outer: Scope): void {
    read(node.iterable, outer);
    const scope = new Map(outer);
    for (const name of namesSetIn(node.body)) know(scope, name, union(outer.get(name) ?? UNKNOWN, only("stale")));
    bind(
      scope,
      node.target,
      valueOf(node.iterable).has("arguments") ? only("string") : itemKinds(valueOf(node.iterable)),
    );
    const pairs = dictOfPairs(node.iterable);
    const [key, value] = node.target.type === "TupleTarget" ? node.target.items : [];
    if (pairs && key && value) {
      bind(scope, key, only("string"));
      bind(scope, value, itemKinds(valueOf(pairs)));
    }
    if (node.filter) read(node.filter, scope);
    run(node.body, node.filter ? after(node.filter, scope)[0] : scope);
    run(node.otherwise ?? [], outer);
  }

  function assigned({ target, value }: Assign, before: Scope): Scope {
    const scope = bind(new Map(before), target, valueOf(value));
    const isNamespace = value.type === "Call" && pathOf(value.callee) === "namespace";
    if (!isNamespace || target.type !== "NameTarget") return scope;
    // A field that starts as a counter or as text stays one; any other is a placeholder.
    for (const field of value.args.keywords) {
      const kinds = valueOf(field.value);
      if (isOnly(kinds, "number") || isOnly(kinds, "string")) know(scope, `${target.name}.${field.name}`, kinds);
    }
    return scope;
  }

  /** Gives the scope after the statement, and leaves the one before it as it was. */
  function step(node: Statement, scope: Scope): Scope {
    if (node.type === "If") {
      let rest = scope;
      const ends = node.arms.map(({ test, body: arm }) => {
        read(test, rest);
        const [taken, passedOver] = after(test, rest);
        rest = passedOver;
        return run(arm, taken);
      });
      return joined([...ends, run(node.otherwise ?? [], rest)]);
    }
    if (node.type === "For") loop(node, scope);
    else {
      const inner = "parameters" in node || "bindings" in node ? new Map(scope) : scope;
      if ("parameters" in node) for (const { name } of node.parameters) know(inner, name, UNKNOWN);
      if ("bindings" in node) for (const { target } of node.bindings) bind(inner, target, UNKNOWN);
      for (const child of expressionsOf(node)) read(child, scope);
      if ("body" in node) run(node.body, inner);
    }
    if (node.type === "Assign") return assigned(node, scope);
    return node.type === "AssignBlock" ? bind(new Map(scope), node.target, only("string")) : scope;
  }

  const run = (statements: Body, scope: Scope): Scope => statements.reduce((before, node) => step(node, before), scope);
  run(body, new Map(REQUEST_VARIABLES));
  return kindsOf;
}

function expressionsOf(node: Statement): Expression[] {
  const inBody = new Set<Node>("body" in node ? node.body : []);
  return children(node).filter((child): child is Expression => !inBody.has(child) && !child.type.endsWith("Target"));
}

function know(scope: Scope, name: string, kinds: Kinds): void {
  for (const path of scope.keys()) if (path.startsWith(`${name}.`)) scope.delete(path);
  if (hasRoomFor(scope, name)) scope.set(name, kinds);
}

function bind(scope: Scope, target: Target, kinds: Kinds): Scope {
  if (target.type === "NameTarget") know(scope, target.name, kinds);
  else if (target.type === "TupleTarget") for (const item of target.items) bind(scope, item, UNKNOWN);
  return scope;
}

function namesSetIn(body: Body): string[] {
  return body.flatMap((node) => {
    if (node.type === "If") return namesSetIn([...node.arms.flatMap((arm) => arm.body), ...(node.otherwise ?? [])]);
    const sets = node.type === "Assign" || node.type === "AssignBlock";
    return sets && node.target.type === "NameTarget" ? [node.target.name] : [];
  });
}

/** The `x` of `x.items()`, `x | items` and `x | dictsort`. */
function dictOfPairs(node: Expression): Expression | undefined {
  if (node.type === "Filter") return node.name === "items" || node.name === "dictsort" ? node.operand : undefined;
  const isItems = node.type === "Call" && node.callee.type === "Attribute" && node.callee.name === "items";
  return isItems ? node.callee.object : undefined;
}
