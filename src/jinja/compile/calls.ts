import { COST, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { DICT_METHODS } from "../methods/containers.ts";
import { STRING_METHODS } from "../methods/strings.ts";
import type { Arguments, Attribute, Call, Expression, Filter, Test } from "../syntax/ast.ts";
import { compact } from "../text/compact.ts";
import { Traced } from "../text/str.ts";
import { Dict } from "../values/dict.ts";
import { call } from "../values/functions.ts";
import { listOf } from "../values/sequences.ts";
import { defined, NO_KEYWORDS, textOf, typeName, type Keywords, type List, type Value } from "../values/value.ts";
import type { Context } from "./context.ts";
import type { Evaluate, Frame } from "./frame.ts";
import { Member, memberOf, type Compile, type Operand } from "./operand.ts";

type Apply = (subject: Value, args: List, keywords: Keywords) => Value;

const NO_ITEMS: List = [];

export function hasArguments({ positional, keywords, spread, spreadKeywords }: Arguments): boolean {
  return positional.length > 0 || keywords.length > 0 || spread !== undefined || spreadKeywords !== undefined;
}

/** The list may be the same one each time. */
export function compileItems(nodes: readonly Expression[], compile: Compile): Evaluate<List> {
  const items = nodes.map(compile);
  const [first] = items;
  if (!first || items.every((item) => item.isConstant)) {
    const values = items.map(({ value }) => value);
    return () => values;
  }
  return items.length === 1 ? (frame) => [first.read(frame)] : (frame) => items.map((item) => item.read(frame));
}

function compilePositional({ positional, spread }: Arguments, compile: Compile): Evaluate<List> {
  const listed = compileItems(positional, compile);
  if (!spread) return listed;
  const more = compile(spread);
  return (frame) => [...listed(frame), ...listOf(more.read(frame))];
}

type Named = readonly (readonly [name: string, value: Operand])[];

const compileNamed = ({ keywords }: Arguments, compile: Compile): Named =>
  keywords.map(({ name, value }) => [compact(name), compile(value)]);

function compileKeywords(named: Named, more: Operand | undefined): Evaluate<Keywords> {
  if (!more && named.every(([, value]) => value.isConstant)) {
    const keywords = named.length === 0 ? NO_KEYWORDS : new Map(named.map(([name, { value }]) => [name, value]));
    return () => keywords;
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

/** Evaluates the arguments, and applies a function to a subject and them. */
type Application = (frame: Frame, apply: Apply, subject: Value) => Value;

function compileApplication(node: Call | Filter | Test, compile: Compile, caller?: Operand): Application {
  const positional = compilePositional(node.args, compile);
  const named = compileNamed(node.args, compile);
  const more = node.args.spreadKeywords && compile(node.args.spreadKeywords);
  const keywords = caller || more || named.length > 0 ? compileKeywords(caller ? [...named, ["caller", caller]] : named, more) : undefined;
  return (frame, apply, subject) => {
    const args = positional(frame);
    const options = keywords ? keywords(frame) : NO_KEYWORDS;
    frame.render.at = node;
    return apply(subject, args, options);
  };
}

/** `caller` is the body of a call block. */
export function compileCall(node: Call, context: Context, compile: Compile, caller?: Operand): Evaluate {
  if (caller && node.args.keywords.some(({ name }) => name === "caller")) {
    fail("syntax", 'a call block cannot be given a second "caller"', node);
  }
  if (node.callee.type === "Attribute" && context.mode !== "intercepted") {
    return compileMethodCall(node.callee, compile(node.callee.object), compileApplication(node, compile, caller));
  }
  const callee = compile(node.callee);
  const application = compileApplication(node, compile, caller);
  return (frame) => application(frame, call, callee.read(frame));
}

/** The methods of strings and dicts are found while compiling, and called without making an object of them. */
function compileMethodCall(callee: Attribute, object: Operand, application: Application): Evaluate {
  const member = new Member(callee, callee.name);
  const [ofStr, ofDict] = [STRING_METHODS, DICT_METHODS].map((methods) => methods.get(callee.name) as Apply | undefined);
  return (frame) => {
    const owner = object.read(frame);
    const method = typeof owner === "string" || owner instanceof Traced ? ofStr : owner instanceof Dict && ofDict;
    return method ? application(frame, method, owner) : application(frame, call, memberOf(owner, member, frame));
  };
}

export function compileFilterOrTest(node: Filter | Test, context: Context, compile: Compile): Evaluate {
  const native = context.library[node.type === "Filter" ? "filters" : "tests"].get(node.name);
  const unknown = () => fail("syntax", `no ${node.type.toLowerCase()} named '${node.name}'`, node.nameRange);
  if (!native && !context.conditional) unknown();
  const apply = native ?? unknown;
  const subject = compile(node.operand);
  if (hasArguments(node.args)) {
    const application = compileApplication(node, compile);
    return (frame) => application(frame, apply, subject.read(frame));
  }
  return (frame) => {
    const value = subject.read(frame);
    frame.render.at = node;
    return apply(value, NO_ITEMS, NO_KEYWORDS);
  };
}
