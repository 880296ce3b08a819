import { resolved, type Term } from "./terms.ts";

const DEEPEST = 16;

/** Equal for terms that are surely one value: `a.b` and `a["b"]` of one `a`, under whatever names. */
export function identityOf(term: Term, depth = 0): string {
  const value = resolved(term);
  if (value.kind === "merge" && value.role === "inherited" && value.operands[0])
    return identityOf(value.operands[0], depth);
  if (value.kind !== "expression" || depth > DEEPEST) return String(value.id);
  const { node, operands } = value;
  if (node.type === "Constant") return `'${String(node.value?.valueOf())}`;
  const path = node.type === "Attribute" || node.type === "Item" ? operands : [];
  const [object, key] = path.map((operand) => identityOf(operand, depth + 1));
  if (node.type === "Attribute") return `${object}.'${node.name}`;
  return node.type === "Item" ? `${object}.${key}` : String(value.id);
}
