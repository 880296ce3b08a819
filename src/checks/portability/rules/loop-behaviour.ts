import type { Body, Node } from "../../../jinja/syntax/ast.ts";
import { HUGGINGFACE, isText, LLAMA, OTHER_PROMPT, type Hazard, type PortabilitySearch } from "../rule.ts";
import { defineRule } from "../../rule.ts";

const printingByParent = new WeakMap<Node, ReadonlySet<Node>>();

/** Only what always prints: the branches before a `continue` are seldom taken in the same turn as it. */
function afterPrinting(body: Body): Body {
  const first = body.findIndex(({ type }) => type === "Output" || type === "Text");
  return first === -1 ? [] : body.slice(first + 1);
}

function printsBefore(parent: Node, child: Node): boolean {
  if (!printingByParent.has(parent)) {
    const parts = parent.type === "If" ? [...parent.arms, { body: parent.otherwise ?? [] }] : [parent];
    printingByParent.set(parent, new Set(parts.flatMap((part) => ("body" in part ? afterPrinting(part.body) : []))));
  }
  return printingByParent.get(parent)?.has(child) ?? false;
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

export const loopBehaviour = defineRule<PortabilitySearch>({
  check: "portability",
  id: "loop-behaviour",
  severity: "medium",
  since: 1,
  finds:
    "A loop that another engine runs differently: output before `break`, a variable kept between turns, a loop over text.",
  why: OTHER_PROMPT,
  repair: "Use `else`, a namespace or `range`, as the finding says.",
  faulty: { template: "{% for m in messages %}{{ m.role }}{% break %}{% endfor %}" },
  sound: { template: "{% for m in messages[:1] %}{{ m.role }}{% endfor %}" },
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
});
