import { COST } from "../budget.ts";
import type { Node } from "../syntax/ast.ts";
import { children } from "../syntax/walk.ts";
import { hasArguments } from "./arguments.ts";
import { partsInScope } from "./scope.ts";

/** Python runs out of stack at about 190 calls, however small the macro, and we must not get further. */
const LEAST_LEVELS = 10;

/** What a call of this macro or loop counts towards the limit on nested calls. */
export function callLevels(node: Node): number {
  return Math.max(LEAST_LEVELS, depthOf(node));
}

function depthOf(node: Node): number {
  // A call keeps its arguments in a list of their own, which takes as much stack again.
  return (
    ("args" in node && hasArguments(node.args) ? 2 : 1) +
    children(node).reduce((deepest, child) => Math.max(deepest, depthOf(child)), 0)
  );
}

/** The steps that running these nodes costs at most, apart from the bodies in them, which pay for themselves. */
export function sizeOf(nodes: readonly Node[]): number {
  let size = nodes.length;
  for (const node of nodes) {
    if (node.type === "Filter" || node.type === "Call") size += COST.item;
    if (node.type === "If") size += sizeOf(node.arms.map(({ test }) => test));
    else if (node.type === "With") size += sizeOf(node.bindings.flatMap(({ target, value }) => [target, value]));
    else if (node.type === "AssignBlock" && node.filter) size += sizeOf([node.target, node.filter]);
    else size += sizeOf(partsInScope(node));
  }
  return size;
}
