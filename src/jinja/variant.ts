import type { Body, Node } from "./syntax/ast.ts";
import type { Native } from "./values/functions.ts";

/** How another engine's Jinja differs from Python's. It is applied while compiling, so other renders pay nothing. */
export interface Variant {
  /**
   * Gives the node to run in place of each node, whose children have been rewritten already. A node that keeps the type
   * and range of an `If`, `For` or `Conditional` keeps its branches; any other has none.
   */
  readonly rewrite?: ((node: Node) => Node) | undefined;
  /** Added to Jinja's own, or in their place; `undefined` removes one. `map` and `select` see them too. */
  readonly filters?: Overrides | undefined;
  readonly tests?: Overrides | undefined;
}

export type Overrides = Readonly<Record<string, Native | undefined>>;

export function rewriteBody(body: Body, { rewrite }: Variant): Body {
  if (!rewrite) return body;
  // The tree is made of lists and plain objects, and the nodes are those that have a type.
  const copy = (part: unknown): unknown => {
    if (Array.isArray(part)) return part.map(copy);
    if (typeof part !== "object" || part === null || part.constructor !== Object) return part;
    const fields = Object.fromEntries(Object.entries(part).map(([name, field]) => [name, copy(field)]));
    return "type" in part ? rewrite(fields as unknown as Node) : fields;
  };
  return copy(body) as Body;
}
