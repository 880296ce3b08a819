import type { Repair } from "../repair.ts";
import type { Draft } from "../draft.ts";
import { replacing, type Edit } from "../edits.ts";
import type { Node } from "../../jinja/syntax/ast.ts";
import { SAMPLES } from "../../conversation/samples.ts";

export const listChanges: Repair = {
  id: "list-changes",
  purpose: "agent",
  summary: "A list is replaced, not changed in place, which transformers forbids",
  rules: ["render-crash"],
  shownBy: [SAMPLES.result],
  *propose({ draft }) {
    yield draft.editing(...draft.nodes.flatMap((node) => withoutChange(draft, node) ?? []));
  },
};

/** For `set _ = space.list.append(item)` and `set item = space.list.pop(0)`. */
function withoutChange(draft: Draft, node: Node): Edit | undefined {
  if (node.type !== "Assign" || node.value.type !== "Call") return undefined;
  const { callee, args } = node.value;
  const [argument] = args.positional;
  if (callee.type !== "Attribute" || callee.object.type !== "Attribute" || !argument) return undefined;
  const [list, given] = [draft.code(callee.object), draft.code(argument)];
  const assignment = { start: node.target.start, end: node.value.end };
  if (callee.name === "append") return replacing(assignment, `${list} = ${list} + [${given}]`);
  if (callee.name !== "pop" || given !== "0") return undefined;
  return replacing(assignment, `${draft.code(node.target)} = ${list}[0] %}{%- set ${list} = ${list}[1:]`);
}
