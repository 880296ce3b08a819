import { COST, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import type { Arguments, Call, Expression, Filter, Test } from "../syntax/ast.ts";
import { compact } from "../text/compact.ts";
import { Dict } from "../values/dict.ts";
import type { Native } from "../values/functions.ts";
import { listOf } from "../values/sequences.ts";
import { defined, NO_KEYWORDS, textOf, typeName, type Keywords, type List, type Value } from "../values/value.ts";
import type { Evaluate, Frame } from "./frame.ts";
import type { Compile, Operand } from "./operand.ts";

/** Known while compiling, and then shared by every render, or else computed. */
type Pending<Result extends List | Keywords> = Result | Evaluate<Result>;

export function settle<Result extends List | Keywords>(pending: Pending<Result>, frame: Frame): Result {
  return typeof pending === "function" ? pending(frame) : pending;
}

export function hasArguments({ positional, keywords, spread, spreadKeywords }: Arguments): boolean {
  return positional.length > 0 || keywords.length > 0 || spread !== undefined || spreadKeywords !== undefined;
}

export function compileItems(nodes: readonly Expression[], compile: Compile): Pending<List> {
  const items = nodes.map(compile);
  const [first] = items;
  if (!first || items.every((item) => item.isConstant)) return items.map(({ value }) => value);
  return items.length === 1 ? (frame) => [first.read(frame)] : (frame) => readAll(items, frame);
}

export function readAll(operands: readonly Operand[], frame: Frame): Value[] {
  // oxlint-disable-next-line unicorn/no-new-array -- `map` would take two more frames of the stack.
  const values = new Array<Value>(operands.length);
  for (let index = 0; index < operands.length; index++) values[index] = (operands[index] as Operand).read(frame);
  return values;
}

function compilePositional({ positional, spread }: Arguments, compile: Compile): Pending<List> {
  const listed = compileItems(positional, compile);
  if (!spread) return listed;
  const more = compile(spread);
  return (frame) => [...settle(listed, frame), ...listOf(more.read(frame))];
}

export type Named = readonly (readonly [name: string, value: Operand])[];

export const compileNamed = ({ keywords }: Arguments, compile: Compile): Named =>
  keywords.map(({ name, value }) => [compact(name), compile(value)]);

export function compileKeywords(named: Named, more: Operand | undefined): Pending<Keywords> {
  if (!more && named.every(([, value]) => value.isConstant)) {
    return named.length === 0 ? NO_KEYWORDS : new Map(named.map(([name, { value }]) => [name, value]));
  }
  return (frame) => {
    spend(COST.structure + named.length * COST.object);
    const keywords = new Map<string, Value>();
    for (const [name, value] of named) keywords.set(name, value.read(frame));
    if (more) spreadInto(keywords, defined(more.read(frame)));
    return keywords;
  };
}

function spreadInto(keywords: Map<string, Value>, mapping: Value): void {
  if (!(mapping instanceof Dict)) fail("type", `argument after ** must be a mapping, not ${typeName(mapping)}`);
  for (const [key, value] of mapping.entries()) {
    const name = textOf(key) ?? fail("type", "keywords must be strings");
    spend(COST.object + name.length * COST.character);
    if (keywords.has(name)) fail("type", `got multiple values for keyword argument '${name}'`);
    keywords.set(name, value);
  }
}

/** The arguments of a call, a filter or a test. */
export class Application {
  readonly #node: Call | Filter | Test;
  readonly #positional: Pending<List>;
  readonly #keywords: Pending<Keywords>;

  constructor(node: Call | Filter | Test, compile: Compile, caller?: Operand) {
    const { spreadKeywords } = node.args;
    this.#node = node;
    this.#positional = compilePositional(node.args, compile);
    const named = compileNamed(node.args, compile);
    this.#keywords = compileKeywords(
      caller ? [...named, ["caller", caller]] : named,
      spreadKeywords && compile(spreadKeywords),
    );
  }

  run(frame: Frame, apply: Native, subject: Value): Value {
    const args = settle(this.#positional, frame);
    const keywords = settle(this.#keywords, frame);
    frame.render.at = this.#node;
    return apply(subject, args, keywords);
  }
}
