import type { Node } from "../syntax/ast.ts";
import { partsInScope } from "./scope.ts";

/** The steps that running these nodes costs at most, apart from the bodies in them, which pay for themselves. */
export function sizeOf(nodes: readonly Node[]): number {
  let size = nodes.length;
  for (const node of nodes) {
    if (node.type === "If") size += sizeOf(node.arms.map(({ test }) => test));
    else if (node.type === "With") size += sizeOf(node.bindings.flatMap(({ target, value }) => [target, value]));
    else if (node.type === "AssignBlock" && node.filter) size += sizeOf([node.target, node.filter]);
    else size += sizeOf(partsInScope(node));
  }
  return size;
}
