import { COST, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import type { Arguments, Call, Expression, Filter, Range, Test } from "../syntax/ast.ts";
import { Dict } from "../values/dict.ts";
import { call } from "../values/functions.ts";
import { listOf } from "../values/sequences.ts";
import { defined, NO_KEYWORDS, textOf, typeName, type Keywords, type List, type Value } from "../values/value.ts";
import type { Context } from "./context.ts";
import type { Evaluate } from "./frame.ts";

type Compile = (node: Expression) => Evaluate;
type Apply = (subject: Value, args: List, keywords: Keywords) => Value;

const NO_ITEMS: List = [];

export function compileItems(nodes: readonly Expression[], compile: Compile): Evaluate<List> {
  const items = nodes.map(compile);
  const [first] = items;
  if (!first) return () => NO_ITEMS;
  return items.length === 1 ? (frame) => [first(frame)] : (frame) => items.map((item) => item(frame));
}

function compilePositional({ positional, spread }: Arguments, compile: Compile): Evaluate<List> {
  const listed = compileItems(positional, compile);
  if (!spread) return listed;
  const more = compile(spread);
  return (frame) => [...listed(frame), ...listOf(more(frame))];
}

function compileKeywords(args: Arguments, compile: Compile, caller: Evaluate | undefined): Evaluate<Keywords> {
  const named = args.keywords.map(({ name, value }) => [name, compile(value)] as const);
  if (caller) named.push(["caller", caller]);
  const more = args.spreadKeywords && compile(args.spreadKeywords);
  if (named.length === 0 && !more) return () => NO_KEYWORDS;
  return (frame) => {
    spend(COST.structure + named.length * COST.object);
    const keywords = new Map<string, Value>();
    for (const [name, value] of named) keywords.set(name, value(frame));
    if (more) spreadInto(keywords, defined(more(frame)));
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

function compileApplication(
  node: Range & { readonly args: Arguments },
  subject: Evaluate,
  apply: Apply,
  compile: Compile,
  caller?: Evaluate,
): Evaluate {
  const { positional: listed, keywords: named, spread, spreadKeywords } = node.args;
  if (listed.length === 0 && named.length === 0 && !spread && !spreadKeywords && !caller) {
    return (frame) => {
      const value = subject(frame);
      frame.render.at = node;
      return apply(value, NO_ITEMS, NO_KEYWORDS);
    };
  }
  const positional = compilePositional(node.args, compile);
  const keywords = compileKeywords(node.args, compile, caller);
  return (frame) => {
    const value = subject(frame);
    const args = positional(frame);
    const options = keywords(frame);
    frame.render.at = node;
    return apply(value, args, options);
  };
}

/** `caller` is the body of a call block. */
export function compileCall(node: Call, compile: Compile, caller?: Evaluate): Evaluate {
  if (caller && node.args.keywords.some(({ name }) => name === "caller")) {
    fail("syntax", 'a call block cannot be given a second "caller"', node);
  }
  return compileApplication(node, compile(node.callee), call, compile, caller);
}

export function compileFilterOrTest(node: Filter | Test, context: Context, compile: Compile): Evaluate {
  const native = context.library[node.type === "Filter" ? "filters" : "tests"].get(node.name);
  const unknown = () => fail("syntax", `no ${node.type.toLowerCase()} named '${node.name}'`, node.nameRange);
  if (!native && !context.conditional) unknown();
  return compileApplication(node, compile(node.operand), native ?? unknown, compile);
}
