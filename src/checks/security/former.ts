// How the first edition reported what is now one finding, so that the reviews of its findings still count.
import { contains, isExpression } from "../../explore/decisions.ts";
import type { Passage } from "../../jinja/analysis/passages.ts";
import { positionAt } from "../../jinja/position.ts";
import type { Body, Node, Range } from "../../jinja/syntax/ast.ts";
import { walk } from "../../jinja/syntax/walk.ts";
import { isPhrase } from "../../explore/effect/words.ts";
import type { Former } from "../finding.ts";
import { withoutMarkers } from "../../conversation/markers.ts";

const SHORTEST = 40;
const FEWEST_WORDS = 5;

export function wasProse(text: string): boolean {
  return (
    withoutMarkers(text)
      .replaceAll(/[\s…]+/g, " ")
      .trim().length >= SHORTEST && isPhrase(text, FEWEST_WORDS)
  );
}

export function linesOf(source: string, { start, end }: Range): Former["places"][number] {
  return { from: positionAt(source, start).line, to: positionAt(source, end).line };
}

const isPrinting = ({ type }: Node): boolean => type === "Text" || type === "Output";

/** It had a finding for each run of printing statements, and each other statement, that held a long literal. */
export function formerProse(body: Body, passages: readonly Passage[]): Range[] {
  const byStart = new Map<number, Range>();
  walk(body, (node, ancestors) => {
    const text = node.type === "Text" ? node.text : node.type === "Constant" ? node.value : undefined;
    if (typeof text !== "string" || !wasProse(text)) return;
    if (!passages.some((passage) => contains(passage.range, node) && passage.text.includes(text))) return;
    const path = [...ancestors, node];
    const at = path.findLastIndex((each) => each.type === "Text" || !isExpression(each));
    const parent = path[at - 1];
    const siblings = parent ? (bodiesOf(parent).find((each) => each.includes(path[at] as Node)) ?? []) : body;
    let index = siblings.findIndex((each) => each === path[at]);
    while (index > 0 && siblings.slice(index - 1, index + 1).every(isPrinting)) index--;
    const start = siblings[index]?.start ?? node.start;
    byStart.set(start, { start, end: node.end });
  });
  return [...byStart.values()];
}

function bodiesOf(node: Node): (readonly Node[])[] {
  const bodies = node.type === "If" ? node.arms.map(({ body }) => body) : "body" in node ? [node.body] : [];
  return "otherwise" in node && node.otherwise ? [...bodies, node.otherwise] : bodies;
}
