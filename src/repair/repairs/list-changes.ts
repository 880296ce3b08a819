import type { Repair } from "../repair.ts";
import type { Draft } from "../draft.ts";
import { lineBreakAt, replacing, type Edit } from "../edits.ts";
import type { Assign, Node } from "../../jinja/syntax/ast.ts";
import { SAMPLES } from "../../conversation/samples.ts";

export const listChanges: Repair = {
  id: "list-changes",
  purpose: "agent",
  summary: "A list is replaced, not changed in place, which transformers forbids",
  rules: ["render-crash"],
  shownBy: [SAMPLES.result],
  uncovers: true,
  *propose({ draft }) {
    const changes = draft.nodes.flatMap((node) => changeOf(draft, node) ?? []);
    yield draft.editing(...changes.map((change) => byId(draft, change) ?? plainly(draft, change)));
    yield draft.editing(...changes.map((change) => plainly(draft, change)));
  },
};

/** `set _ = space.list.append(item)` or, with no `item`, `set first = space.list.pop(0)`. */
interface Change {
  readonly node: Assign;
  readonly list: string;
  readonly item: string | undefined;
}

function changeOf(draft: Draft, node: Node): Change | undefined {
  if (node.type !== "Assign" || node.value.type !== "Call") return undefined;
  const { callee, args } = node.value;
  const [argument] = args.positional;
  if (callee.type !== "Attribute" || callee.object.type !== "Attribute" || !argument) return undefined;
  const [list, given] = [draft.code(callee.object), draft.code(argument)];
  if (callee.name === "append") return { node, list, item: given };
  return callee.name === "pop" && given === "0" ? { node, list, item: undefined } : undefined;
}

/** Puts several tags' worth of code between the delimiters of the change's own tag. */
function rewritten(draft: Draft, { node }: Change, ...tags: string[]): Edit {
  const start = draft.text.indexOf("set", node.start);
  return replacing({ start, end: node.value.end }, tags.join(` %}${lineBreakAt(draft.text, node.start)}{%- `));
}

function plainly(draft: Draft, change: Change): Edit {
  const { node, list, item } = change;
  return item === undefined
    ? rewritten(draft, change, `set ${draft.code(node.target)} = ${list}[0]`, `set ${list} = ${list}[1:]`)
    : rewritten(draft, change, `set ${list} = ${list} + [${item}]`);
}

/** Where the list is a queue of calls, a result takes the one with its id, since results come in any order. */
function byId(draft: Draft, change: Change): Edit | undefined {
  const { node, list, item } = change;
  const loop = draft.around(node).find((each) => each.type === "For");
  if (!loop || !draft.text.includes(`${list}.pop(`)) return undefined;
  const owner = draft.code(loop.target);
  if (item !== undefined)
    return rewritten(draft, change, `set ${list} = ${list} + [{'id': ${owner}.id, 'name': ${item}}]`);
  return rewritten(
    draft,
    change,
    "set answered = namespace(at=0)",
    `for asked in ${list} | reverse %}{%- if asked.id and asked.id == ${owner}.tool_call_id %}{%- set answered.at = loop.revindex0 %}{%- endif %}{%- endfor`,
    `set ${draft.code(node.target)} = ${list}[answered.at].name`,
    `set ${list} = ${list}[:answered.at] + ${list}[answered.at + 1:]`,
  );
}
