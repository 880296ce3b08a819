// How vLLM and SGLang recognise a message's content in a template.
import type { Expression } from "../jinja/syntax/ast.ts";

/** Without the filters, tests and slices around it. */
export function unwrapped(value: Expression): Expression {
  if (value.type === "Filter" || value.type === "Test") return unwrapped(value.operand);
  return value.type === "Slice" ? unwrapped(value.object) : value;
}

export function dottedName(value: Expression): string | undefined {
  if (value.type === "Attribute" && value.object.type === "Name") return `${value.object.name}.${value.name}`;
  return value.type === "Name" ? value.name : undefined;
}

function ownerOfContent(value: Expression): Expression | undefined {
  if (value.type === "Attribute") return value.name === "content" ? value.object : undefined;
  return value.type === "Item" && value.key.type === "Constant" && value.key.value === "content"
    ? value.object
    : undefined;
}

/** The `x` of `x.content` or `x['content']`. */
export function contentOwner(value: Expression): string | undefined {
  const owner = ownerOfContent(unwrapped(value));
  return owner && dottedName(owner);
}
