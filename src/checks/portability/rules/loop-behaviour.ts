import type { Body, Node } from "../../../jinja/syntax/ast.ts";
import { HUGGINGFACE, isText, LLAMA, type Hazard, type Rule } from "../rule.ts";

function bodiesOf(node: Node): Body[] {
  if (node.type === "If") return [...node.arms.map(({ body }) => body), node.otherwise ?? []];
  return "body" in node ? [node.body] : [];
}

/** Only what always prints: the branches before a `continue` are seldom taken in the same turn as it. */
function printsBefore(parent: Node, child: Node): boolean {
  const body: readonly Node[] = bodiesOf(parent).find((each) => each.some((node) => node === child)) ?? [];
  return body.slice(0, body.indexOf(child)).some(({ type }) => type === "Output" || type === "Text");
}

function lostOutput(node: Node, ancestors: readonly Node[]): Hazard | false {
  const path = [...ancestors.slice(ancestors.findLastIndex(({ type }) => type === "For")), node];
  const levels = path.slice(0, -1).map((parent, index) => printsBefore(parent, path[index + 1] ?? node));
  return (
    levels.includes(true) && {
      // llama.cpp keeps what the loop's own body printed, and loses what an `if` around the tag did.
      targets: levels.includes(true, 1) ? [HUGGINGFACE, LLAMA] : [HUGGINGFACE],
      problem: `"${node.type.toLowerCase()}" drops what was printed just before it`,
      rewrite: "Put the rest of the loop in an `else`, or keep a flag in a namespace.",
    }
  );
}

export const loopBehaviour: Rule = {
  id: "loop-behaviour",
  inNode(node, context) {
    const { ancestors, mayBe } = context;
    if (node.type === "Break" || node.type === "Continue") return lostOutput(node, ancestors);
    if (node.type === "Name" && mayBe(node, "stale")) {
      return {
        targets: [HUGGINGFACE, LLAMA],
        problem: `"${node.name}" may keep its value from an earlier turn of the loop, where Python starts afresh`,
        rewrite: "Set it at the top of the loop, or keep it in a namespace if it is meant to last.",
        rare: true,
      };
    }
    if (node.type !== "For") return undefined;
    const { iterable } = node;
    return (
      isText(iterable, context) && {
        targets: [HUGGINGFACE, LLAMA],
        problem: "a loop over a string fails",
        rewrite: "Loop over `range(text | length)`, and index the text.",
        at: iterable,
      }
    );
  },
};
