import { contains } from "../explore/decisions.ts";
import type { Node, Range } from "../jinja/syntax/ast.ts";
import type { Draft } from "./draft.ts";
import type { TrialFault } from "./trial.ts";
import { isPath } from "../jinja/analysis/operation.ts";

/** The whole paths, such as `call.function.name`, that a piece of code reads. */
export function valuesIn(draft: Draft, range: Range): Node[] {
  const nodes = draft.within(range);
  const callees = new Set<unknown>(nodes.map((node) => node.type === "Call" && node.callee));
  const paths = nodes.filter(isPath);
  return paths.filter((node) => !callees.has(node) && !paths.some((other) => other !== node && contains(other, node)));
}

export const rangesOf = (faults: readonly TrialFault[]): Range[] => faults.flatMap(({ range }) => range ?? []);
