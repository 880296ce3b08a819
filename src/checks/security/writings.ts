// What the template itself may write into a prompt.
import type { Node, Range } from "../../jinja/syntax/ast.ts";
import { children, walk } from "../../jinja/syntax/walk.ts";
import { readingOf } from "../../explore/effect/reading.ts";
import type { Flow } from "../../explore/flow/flow.ts";
import { calls, operandsOf, operationOf, SELECTIONS } from "../../jinja/analysis/operation.ts";
import type { Runner } from "../../explore/runner.ts";

export interface Writing {
  /** With `GAP` where something unknown is printed. */
  readonly text: string;
  readonly range: Range;
}

export const GAP = "…";

const SEARCHING = new Set(["split", "rsplit", "strip", "lstrip", "rstrip", "startswith", "endswith", "map", "attr"]);

/** From the source: each assignment, and each stretch of statements that print one after another. */
export function foldedWritings({ template, flow }: Runner): Writing[] {
  const writings: Writing[] = [];
  const add = (nodes: readonly Node[]): void => {
    const [first, last] = [nodes[0], nodes.at(-1)];
    if (!first || !last) return;
    const text = nodes
      .map((node) => literalText(node, flow))
      .join("")
      .replaceAll(/…(\s*…)+/g, GAP);
    writings.push({ text, range: { start: first.start, end: last.end } });
  };
  const addAll = (body: readonly Node[] | undefined): void => {
    let stretch: Node[] = [];
    for (const node of body ?? []) {
      if (node.type === "Text" || node.type === "Output") stretch.push(node);
      else {
        add(stretch);
        stretch = [];
      }
    }
    add(stretch);
  };
  addAll(template.jinja.body);
  walk(template.jinja.body, (node) => {
    if (node.type === "If") for (const { body } of node.arms) addAll(body);
    else if ("body" in node) addAll(node.body);
    if ("otherwise" in node) addAll(node.otherwise);
    if (node.type === "Assign") add([node.value]);
    if (node.type === "For") add([node.iterable]);
    if (node.type === "CallBlock") add([node.call]);
    if (node.type === "With") add(node.bindings.map(({ value }) => value));
    if ("parameters" in node) add(node.parameters.flatMap(({ fallback }) => fallback ?? []));
  });
  return writings;
}

/** A name is a gap even when its value is known, since that value is listed where it is set. */
function literalText(node: Node, flow: Flow): string {
  if (node.type === "Text") return node.text;
  if (node.type === "Output") return literalText(node.value, flow);
  const all = (nodes: readonly Node[], separator: string): string =>
    nodes.map((each) => literalText(each, flow)).join(separator);
  if (node.type === "Concat" || (node.type === "Binary" && node.operator === "+")) return all(children(node), "");
  const constant = node.type === "Name" ? undefined : flow.constants.textAt(node);
  if (constant !== undefined) return constant;
  switch (node.type) {
    case "Conditional":
      return all([node.whenTrue, ...(node.whenFalse ? [node.whenFalse] : [])], GAP);
    case "Dict":
      return all(
        node.entries.map(({ value }) => value),
        GAP,
      );
    case "Attribute":
    case "Item":
    case "Slice":
      return literalText(node.object, flow);
    case "Binary":
    case "Logical":
    case "List":
    case "Tuple":
    case "Call":
    case "Filter": {
      if (calls(node, "raise_exception")) return GAP;
      const name = operationOf(node)?.name ?? "";
      const operands = operandsOf(node).filter((_, index) => index !== 1 || (name !== "get" && name !== "replace"));
      return all(SEARCHING.has(name) || SELECTIONS.has(name) ? operands.slice(0, 1) : operands, GAP);
    }
    default:
      return GAP;
  }
}

export interface PrintedWriting extends Writing {
  /** The places in the source that its characters come from. */
  readonly sources: readonly Range[];
  /** Without what the clock printed. */
  readonly undated: string;
}

/** From the renders: each distinct stretch that the template wrote, however it was put together. */
export function printedWritings({ runs }: Runner): PrintedWriting[] {
  const writings = new Map<string, PrintedWriting>();
  for (const { result } of runs) {
    if ("refusal" in result) continue;
    const { spans } = result.value;
    let at = 0;
    for (const { 0: text, index } of readingOf(result.value).own.matchAll(/[^\0]+/g)) {
      if (writings.has(text)) continue;
      while ((spans[at]?.end ?? Infinity) <= index) at++;
      const sources: Range[] = [];
      let range: Range | undefined;
      let undated = "";
      for (let span = spans[at]; span && span.start < index + text.length; span = spans[++at]) {
        if (span.origin.kind !== "input") sources.push(span.origin.range);
        const piece = result.value.text.slice(span.start, span.end);
        // A word that a loop repeats is no new word.
        const repeats = piece.length > 2 && undated.endsWith(piece);
        undated += span.origin.kind === "clock" ? " " : repeats ? ` ${piece}` : piece;
        if (piece.trim() !== "") range ??= span.site;
      }
      if (range) writings.set(text, { text, range, sources, undated });
    }
  }
  return [...writings.values()];
}
