// What a rewrite builds in place of a node. No template can spell these names.
import type { Arguments, Expression, Range, Statement } from "../../../jinja/syntax/ast.ts";
import type { Native } from "../../../jinja/values/functions.ts";

export const NO_ARGUMENTS: Arguments = { positional: [], keywords: [], spread: undefined, spreadKeywords: undefined };

const rangeOf = ({ start, end }: Range): Range => ({ start, end });

/** The functions that one template's rewritten nodes call, as the filters of its variant. */
export class Calls {
  readonly filters: Record<string, Native> = {};
  #count = 0;

  apply(at: Range, native: Native, operand: Expression, args: Arguments | Expression[] = NO_ARGUMENTS): Expression {
    const name = this.uniqueName();
    this.filters[name] = native;
    const given = Array.isArray(args) ? { ...NO_ARGUMENTS, positional: args } : args;
    return { ...rangeOf(at), type: "Filter", name, nameRange: rangeOf(at), operand, args: given };
  }

  uniqueName(): string {
    return `%${this.#count++}`;
  }
}

export const noneAt = (at: Range): Expression => ({ ...rangeOf(at), type: "Constant", value: null });
export const nameAt = (at: Range, name: string): Expression => ({ ...rangeOf(at), type: "Name", name });
export const printing = (at: Range, value: Expression): Statement => ({ ...rangeOf(at), type: "Output", value });

export function setting(at: Range, name: string, value: Expression): Statement {
  return { ...rangeOf(at), type: "Assign", target: { ...rangeOf(at), type: "NameTarget", name }, value };
}
