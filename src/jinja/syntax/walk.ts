import type { Arguments, If, Node, Parameter } from "./ast.ts";

const present = (...nodes: (Node | undefined)[]): Node[] => nodes.filter((node) => node !== undefined);

const fallbacks = (parameters: readonly Parameter[]): Node[] => parameters.flatMap(({ fallback }) => fallback ?? []);

function argumentNodes({ positional, keywords, spread, spreadKeywords }: Arguments): readonly Node[] {
  if (keywords.length === 0 && !spread && !spreadKeywords) return positional;
  return [...positional, ...keywords.map(({ value }) => value), ...present(spread, spreadKeywords)];
}

// `flatMap` would be shorter, but is slow enough to show in the time that compiling takes.
function partsOfIf({ arms, otherwise = [] }: If): Node[] {
  const parts: Node[] = [];
  for (const { test, body } of arms) {
    parts.push(test);
    for (const statement of body) parts.push(statement);
  }
  for (const statement of otherwise) parts.push(statement);
  return parts;
}

/** A node's direct children, in the order they are written. */
export function children(node: Node): Node[] {
  switch (node.type) {
    case "Constant":
    case "Name":
    case "BlockText":
    case "NameTarget":
    case "NamespaceTarget":
    case "Text":
    case "Break":
    case "Continue":
      return [];
    case "List":
    case "Tuple":
    case "TupleTarget":
      return [...node.items];
    case "Dict":
      return node.entries.flatMap(({ key, value }) => [key, value]);
    case "Attribute":
      return [node.object];
    case "Item":
      return [node.object, node.key];
    case "Slice":
      return present(node.object, node.from, node.to, node.step);
    case "Call":
      return [node.callee, ...argumentNodes(node.args)];
    case "Filter":
    case "Test":
      return [node.operand, ...argumentNodes(node.args)];
    case "Unary":
    case "Not":
      return [node.operand];
    case "Binary":
    case "Logical":
      return [node.left, node.right];
    case "Concat":
      return [...node.parts];
    case "Compare":
      return [node.first, ...node.rest.map(({ operand }) => operand)];
    case "Conditional":
      return present(node.whenTrue, node.test, node.whenFalse);
    case "Output":
      return [node.value];
    case "If":
      return partsOfIf(node);
    case "For":
      return [...present(node.target, node.iterable, node.filter), ...node.body, ...(node.otherwise ?? [])];
    case "Assign":
      return [node.target, node.value];
    case "AssignBlock":
      return [...present(node.target, node.filter), ...node.body];
    case "With":
      return [...node.bindings.flatMap(({ target, value }) => [target, value]), ...node.body];
    case "FilterBlock":
      return [node.filter, ...node.body];
    case "Macro":
      return [...fallbacks(node.parameters), ...node.body];
    case "CallBlock":
      return [...fallbacks(node.parameters), node.call, ...node.body];
    case "Generation":
    case "Block":
      return [...node.body];
    case "Load":
      return [node.template];
  }
}

/** Visits parents before their children. `ancestors` starts with the outermost, and may be kept. */
export function walk(body: readonly Node[], visit: (node: Node, ancestors: readonly Node[]) => void): void {
  const descend = (nodes: readonly Node[], ancestors: readonly Node[]): void => {
    for (const node of nodes) {
      visit(node, ancestors);
      const inner = children(node);
      if (inner.length > 0) descend(inner, [...ancestors, node]);
    }
  };
  descend(body, []);
}
