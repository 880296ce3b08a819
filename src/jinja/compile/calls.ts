import { COST, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { DICT_METHODS } from "../methods/containers.ts";
import { STRING_METHODS } from "../methods/strings.ts";
import { NAMESPACE } from "../runtime/globals.ts";
import type { Attribute, Call, Filter, Test } from "../syntax/ast.ts";
import { Traced } from "../text/str.ts";
import { Dict } from "../values/dict.ts";
import { call, type Native } from "../values/functions.ts";
import { Namespace } from "../values/namespace.ts";
import { NO_KEYWORDS, type List } from "../values/value.ts";
import { Application, compileKeywords, compileNamed, hasArguments, readAll, settle, type Named } from "./arguments.ts";
import type { Context } from "./context.ts";
import type { Evaluate } from "./frame.ts";
import { Member, memberOf, type Compile, type Operand } from "./operand.ts";

const NO_ITEMS: List = [];

/** `caller` is the body of a call block. */
export function compileCall(node: Call, context: Context, compile: Compile, caller?: Operand): Evaluate {
  if (caller && node.args.keywords.some(({ name }) => name === "caller")) {
    fail("syntax", 'a call block cannot be given a second "caller"', node);
  }
  if (node.callee.type === "Attribute" && context.mode !== "intercepted") {
    return compileMethodCall(node.callee, compile(node.callee.object), new Application(node, compile, caller));
  }
  const callee = compile(node.callee);
  if (!caller && looksLikeNamespace(node)) return compileNamespaceCall(node, callee, compileNamed(node.args, compile));
  const application = new Application(node, compile, caller);
  return (frame) => application.run(frame, call, callee.read(frame));
}

function looksLikeNamespace({ callee, args }: Call): boolean {
  const names = new Set(args.keywords.map(({ name }) => name));
  const onlyKeywords = !hasArguments({ ...args, keywords: [] }) && names.size === args.keywords.length;
  return callee.type === "Name" && callee.name === "namespace" && onlyKeywords;
}

/** Nearly every template calls `namespace(a=1)`, whose keywords can go straight into the result. */
function compileNamespaceCall(node: Call, callee: Operand, named: Named): Evaluate {
  const names = named.map(([name]) => name);
  const operands = named.map(([, value]) => value);
  const keywords = compileKeywords(named, undefined);
  return (frame) => {
    const found = callee.read(frame);
    if (found === NAMESPACE) {
      spend(names.length * COST.structure);
      const keys = names.slice();
      return new Namespace(new Dict(keys, readAll(operands, frame), keys));
    }
    const options = settle(keywords, frame);
    frame.render.at = node;
    return call(found, NO_ITEMS, options);
  };
}

/** The methods of strings and dicts are found while compiling, and called without making an object of them. */
function compileMethodCall(callee: Attribute, object: Operand, application: Application): Evaluate {
  const member = new Member(callee, callee.name);
  const [ofStr, ofDict] = [STRING_METHODS, DICT_METHODS].map(
    (methods) => methods.get(callee.name) as Native | undefined,
  );
  return (frame) => {
    const owner = object.read(frame);
    const method = typeof owner === "string" || owner instanceof Traced ? ofStr : owner instanceof Dict && ofDict;
    return method
      ? application.run(frame, method, owner)
      : application.run(frame, call, memberOf(owner, member, frame));
  };
}

export function compileFilterOrTest(node: Filter | Test, context: Context, compile: Compile): Evaluate {
  const native = context.library[node.type === "Filter" ? "filters" : "tests"].get(node.name);
  const unknown = () => fail("syntax", `no ${node.type.toLowerCase()} named '${node.name}'`, node.nameRange);
  if (!native && !context.conditional) unknown();
  const apply = native ?? unknown;
  const subject = compile(node.operand);
  if (hasArguments(node.args)) {
    const application = new Application(node, compile);
    return (frame) => application.run(frame, apply, subject.read(frame));
  }
  return (frame) => {
    const value = subject.read(frame);
    frame.render.at = node;
    return apply(value, NO_ITEMS, NO_KEYWORDS);
  };
}
