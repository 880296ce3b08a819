import type { Body, Node, Range } from "../syntax/ast.ts";
import { children } from "../syntax/walk.ts";
import type { Branch } from "../trace.ts";
import type { Context, FirstBranches } from "./context.ts";
import type { Evaluate } from "./frame.ts";
import { Step, type Next } from "./steps.ts";

type Way = readonly [kind: Branch["kind"], test: Range, body?: readonly Range[] | undefined];

const keyOf = ({ type, start, end }: Node): string => `${type} ${start} ${end}`;

function waysThrough(node: Node): Way[] {
  if (node.type === "Conditional") {
    return [
      ["then", node.test, [node.whenTrue]],
      ["else", node.test, node.whenFalse && [node.whenFalse]],
    ];
  }
  if (node.type === "If") {
    const arms = node.arms.map(({ test, body }): Way => ["then", test, body]);
    return [...arms, ["else", node.arms.at(-1)?.test ?? node, node.otherwise]];
  }
  if (node.type !== "For") return [];
  const ways: Way[] = [["loop-body", node.iterable, node.body]];
  if (node.filter) ways.push(["filter-kept", node.filter], ["filter-dropped", node.filter]);
  if (node.otherwise) ways.push(["loop-else", node.iterable, node.otherwise]);
  return ways;
}

export function findBranches(body: Body): { branches: Branch[]; firstBranches: FirstBranches } {
  const branches: Branch[] = [];
  const firstBranches = new Map<string, number>();
  const visit = (node: Node): void => {
    const ways = waysThrough(node);
    if (ways.length > 0) firstBranches.set(keyOf(node), branches.length);
    for (const [kind, test, code] of ways) {
      branches.push({
        id: branches.length,
        kind,
        test: { start: test.start, end: test.end },
        body: { start: (code?.[0] ?? test).start, end: (code?.at(-1) ?? test).end },
      });
    }
    children(node).forEach(visit);
  };
  body.forEach(visit);
  return { branches, firstBranches };
}

/** In a traced render, the id of the node's branch at `position`. */
function branchId(node: Node, position: number, context: Context): number | undefined {
  const first = context.mode === "plain" ? undefined : context.firstBranches.get(keyOf(node));
  return first === undefined ? undefined : first + position;
}

/** In a traced render, notes that `run` is the node's branch at `position`. */
export function branch<Result>(node: Node, position: number, context: Context, run: Evaluate<Result>): typeof run {
  const id = branchId(node, position, context);
  if (id === undefined) return run;
  return (frame) => {
    frame.render.branches.add(id);
    return run(frame);
  };
}

/** As `branch`, for steps. */
export function branchStep(node: Node, position: number, context: Context, next: Next): Next {
  const index = branchId(node, position, context);
  return index === undefined ? next : new Step("branch", node, next, { index });
}
