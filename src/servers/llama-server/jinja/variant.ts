// llama.cpp has a Jinja of its own. Each operation is rewritten into a call of what it does there.
import { Macro } from "../../../jinja/runtime/macro.ts";
import { globalNamed } from "../../../jinja/runtime/globals.ts";
import type { Expression, Node, Range } from "../../../jinja/syntax/ast.ts";
import { call, Method, type Native } from "../../../jinja/values/functions.ts";
import { listOf } from "../../../jinja/values/sequences.ts";
import { NO_KEYWORDS, textOf, Undefined, type Value } from "../../../jinja/values/value.ts";
import type { Variant } from "../../../jinja/variant.ts";
import { or, toJson } from "./collections.ts";
import { rewriteLoop } from "./loops.ts";
import { attribute, filterNamed, item, sliceOf } from "./members.ts";
import { Calls, nameAt, noneAt, printing, setting } from "./nodes.ts";
import { operate, type Operator } from "./operators.ts";
import { testNamed } from "./tests.ts";
import { asDict, asList, cannot, printed, UNDEFINED } from "./values.ts";
import { quote } from "../../../jinja/visible.ts";

const OTHER_GLOBALS = new Map<string, Value>([
  ...["dict", "cycler", "joiner", "lipsum"].map((name) => [name, UNDEFINED] as const),
  ["tojson", new Method((_, [value = UNDEFINED, ...args], keywords) => toJson(value, args, keywords), null)],
]);
/** The parts of each rewritten `Concat`. */
const CONCATENATED = new WeakMap<Expression, readonly Expression[]>();

const globalOf = (name: string) => globalNamed(name, { now: undefined, caller: undefined });

/** For one template. `source` has LF newlines. */
export function llamaVariant(source: string): Variant {
  const calls = new Calls();
  return { rewrite: (node) => rewritten(node, calls, source), filters: calls.filters };
}

/** Only as many parameters are bound as there are arguments, so a named argument past those is ignored. */
const calling: Native = (callee, args, keywords) => {
  if (callee === globalOf("namespace") && args.length > 0) cannot('give "namespace" a dict');
  if (!(callee instanceof Macro)) return call(callee, args, keywords);
  const names = listOf(callee.attribute("arguments") ?? []).slice(0, args.length + keywords.size);
  const bound = names.map((name, index) => or(keywords.get(textOf(name) ?? ""), or(args[index], UNDEFINED)));
  return callee.call(bound, NO_KEYWORDS);
};

function rewritten(node: Node, calls: Calls, source: string): Node {
  const failing = (at: Range, what: string): Expression => calls.apply(at, () => cannot(what), noneAt(at));
  const binary = (operator: Operator, left: Expression, right: Expression): Expression =>
    calls.apply(node, (a, [b]) => operate(operator, a, b as Value), left, [right]);
  if ("args" in node && node.args.spread) return failing(node, 'spread arguments with "*"');

  switch (node.type) {
    case "Name": {
      const theirs = OTHER_GLOBALS.get(node.name);
      if (!theirs) return node;
      const isGlobal = (value: Value): boolean => value instanceof Undefined || value === globalOf(node.name);
      return calls.apply(node, (value) => (isGlobal(value) ? theirs : value), node);
    }
    case "Attribute":
      return calls.apply(node, (owner) => attribute(owner, node.name), node.object);
    case "Item":
      if (source[node.key.start - 1] === ".") return failing(node, "index with a dot");
      return calls.apply(node, (owner, [key]) => item(owner, key as Value), node.object, [node.key]);
    case "Slice": {
      const bounds = [node.from, node.to, node.step];
      const slice: Native = (owner, values) =>
        sliceOf(
          owner,
          values.map((value, index) => bounds[index] && value),
        );
      return calls.apply(
        node,
        slice,
        node.object,
        bounds.map((bound) => bound ?? noneAt(node)),
      );
    }
    case "Call": {
      const written = source.slice(node.callee.start, node.callee.end);
      const checked: Native = (callee, args, keywords) =>
        callee instanceof Undefined
          ? cannot(`call ${quote(written)}, which is undefined there`)
          : calling(callee, args, keywords);
      return calls.apply(node, checked, node.callee, node.args);
    }
    case "Filter":
      return calls.apply(node, filterNamed(node.name), node.operand, node.args);
    case "Test":
      return calls.apply(node, (...given) => testNamed(node.name)(...given), node.operand, node.args);
    case "Binary": {
      // "~" binds no tighter than "+" and "-".
      const isBracketed = source.slice(node.left.end, node.right.start).includes("(");
      const [first = node.right, ...rest] = (isBracketed ? undefined : CONCATENATED.get(node.right)) ?? [];
      return rest.reduce((left, right) => binary("~", left, right), binary(node.operator, node.left, first));
    }
    case "Concat": {
      const joined = node.parts.reduce((left, right) => binary("~", left, right));
      CONCATENATED.set(joined, node.parts);
      return joined;
    }
    case "Compare":
      return node.rest.reduce((left, { operator, operand }) => binary(operator, left, operand), node.first);
    case "Output":
      return { ...node, value: calls.apply(node.value, printed, node.value) };
    case "Assign": {
      const { target, value } = node;
      if (target.type === "TupleTarget") return { ...node, value: calls.apply(value, asList, value) };
      if (target.type === "NameTarget") return node;
      // Any dict can be changed, a message too.
      const assign: Native = (owner, [given]) => (asDict(owner).set(target.attribute, given as Value), null);
      return setting(node, calls.uniqueName(), calls.apply(target, assign, nameAt(target, target.name), [value]));
    }
    case "AssignBlock":
      return node.filter ? printing(node, failing(node, "filter a set block")) : node;
    case "Text":
      // Its trimming before a tag takes in the template's first character, whatever that is.
      return node.start === 0 && /^[\0-\x7f][ \t]*\{[%#]/.test(source) ? { ...node, text: "" } : node;
    case "For":
      return rewriteLoop(node, calls);
    case "Macro": {
      const required = (name: string) => failing(node, `call the macro "${node.name}" without "${name}"`);
      const parameters = node.parameters.map(({ name, fallback }) => ({ name, fallback: fallback ?? required(name) }));
      return { ...node, parameters };
    }
    case "CallBlock":
      return printing(node, failing(node, 'run the "call" tag'));
    default:
      return node;
  }
}
