// What kind of value an expression gives, as far as its own text and the shape of a request tell.
import { Float } from "../../jinja/json.ts";
import type { Constant, Expression } from "../../jinja/syntax/ast.ts";

/**
 * `records` is a list of dicts, and `arguments` a dict that holds any JSON. `stale` marks a variable that a loop sets,
 * where it may be read before this turn of the loop has set it.
 */
export type Kind =
  | "string"
  | "number"
  | "boolean"
  | "none"
  | "list"
  | "records"
  | "dict"
  | "arguments"
  | "unknown"
  | "stale";

export type Kinds = ReadonlySet<Kind>;

export const LISTS = ["list", "records"] as const;
export const DICTS = ["dict", "arguments"] as const;
export const UNKNOWN: Kinds = new Set(["unknown"]);
const ANY_JSON: Kinds = new Set(["string", "number", "boolean", "none", "list", "dict"]);

function table(names: Partial<Record<Kind, string>>): ReadonlyMap<string, Kinds> {
  const entries = Object.entries(names).map(([kind, list]) => [new Set([kind as Kind]), list.split(" ")] as const);
  return new Map(entries.flatMap(([kinds, list]) => list.map((name) => [name, kinds] as const)));
}

export const REQUEST_VARIABLES: ReadonlyMap<string, Kinds> = new Map([
  ...table({ records: "messages", boolean: "add_generation_prompt", string: "bos_token eos_token" }),
  ["tools", new Set<Kind>(["records", "none"])],
  ["documents", new Set<Kind>(["records", "none"])],
]);

const FIELDS = table({
  string: "role content text name description id tool_call_id reasoning reasoning_content thinking",
  records: "tool_calls",
  list: "required enum",
  dict: "function parameters properties",
  arguments: "arguments",
  number: "index index0",
});

const FILTERS = table({
  string: "capitalize indent join lower replace string title tojson trim upper",
  number: "abs count float int length",
  list: "dictsort items map",
});

const CALLS = table({
  string: "capitalize format join lower lstrip replace rstrip strftime_now strip title upper",
  boolean: "endswith startswith",
  list: "items keys range rsplit split splitlines values",
});

const KEEPING_FILTERS = new Set(["list", "reject", "rejectattr", "reverse", "select", "selectattr", "sort", "unique"]);

export const union = (...all: Kinds[]): Kinds => new Set(all.flatMap((kinds) => [...kinds]));
export const only = (kind: Kind): Kinds => new Set([kind]);
export const isOnly = (kinds: Kinds, kind: Kind): boolean => kinds.size === 1 && kinds.has(kind);
export const without = (kinds: Kinds, ...gone: readonly Kind[]): Kinds =>
  new Set([...kinds].filter((kind) => !gone.includes(kind)));

/** The kinds that pass each test. */
const TESTS = new Map<string, readonly Kind[]>([
  ["string", ["string"]],
  ["number", ["number"]],
  ["boolean", ["boolean"]],
  ["none", ["none"]],
  ["mapping", DICTS],
  ["iterable", [...LISTS, ...DICTS, "string"]],
  ["sequence", [...LISTS, ...DICTS, "string"]],
]);

/** Those of `kinds` for which the test of that name `holds`, or does not. */
export function passing(kinds: Kinds, test: string, holds: boolean): Kinds {
  const passes = TESTS.get(test);
  if (!passes) return kinds;
  if (!holds) return without(kinds, ...passes);
  const kept = [...kinds].filter((kind) => passes.includes(kind) || kind === "stale");
  // Several kinds pass `iterable`, so it says nothing certain of a value that we did not know.
  const assumed = passes.length > DICTS.length ? "unknown" : (passes[0] ?? "unknown");
  return new Set(kinds.has("unknown") || kept.length === 0 ? [...kept, assumed] : kept);
}

/** Of a list's items, or a dict's values. */
export function itemKinds(container: Kinds): Kinds {
  if (container.has("arguments")) return ANY_JSON;
  if (container.has("records")) return only("dict");
  return isOnly(container, "string") ? container : UNKNOWN;
}

export function resultKinds(node: Expression, of: (part: Expression) => Kinds): Kinds {
  const field = (object: Expression, name: unknown): Kinds =>
    typeof name === "string" && !of(object).has("arguments") ? (FIELDS.get(name) ?? UNKNOWN) : itemKinds(of(object));
  switch (node.type) {
    case "Constant":
      return only(constantKind(node));
    case "List":
    case "Tuple":
      return only("list");
    case "Dict":
      return only("dict");
    case "Concat":
    case "BlockText":
      return only("string");
    case "Not":
    case "Test":
    case "Compare":
      return only("boolean");
    case "Unary":
      return only("number");
    case "Attribute":
      return field(node.object, node.name);
    case "Item":
      return field(node.object, node.key.type === "Constant" ? node.key.value : undefined);
    case "Slice":
      return without(of(node.object), "none");
    case "Binary":
      return binaryKinds(without(union(of(node.left), of(node.right)), "none"));
    case "Logical":
      return node.operator === "and" ? of(node.right) : union(without(of(node.left), "none"), of(node.right));
    case "Conditional":
      return node.whenFalse ? union(of(node.whenTrue), of(node.whenFalse)) : of(node.whenTrue);
    case "Filter":
      if (node.name !== "default") return filterKinds(node.name, of(node.operand));
      return union(without(of(node.operand), "none"), ...node.args.positional.slice(0, 1).map(of));
    case "Call":
      return ("name" in node.callee && CALLS.get(node.callee.name)) || UNKNOWN;
    case "Name":
      return UNKNOWN;
  }
}

function constantKind({ value }: Constant): Kind {
  if (value === null) return "none";
  if (value instanceof Float || typeof value === "number" || typeof value === "bigint") return "number";
  return typeof value === "string" ? "string" : "boolean";
}

function binaryKinds(operands: Kinds): Kinds {
  const decisive = (["string", "records", "list", "number"] as const).find((kind) => operands.has(kind));
  return decisive ? only(decisive) : UNKNOWN;
}

function filterKinds(name: string, operand: Kinds): Kinds {
  if (KEEPING_FILTERS.has(name)) return only(operand.has("records") ? "records" : "list");
  if (name === "first" || name === "last") return itemKinds(operand);
  return name === "safe" ? operand : (FILTERS.get(name) ?? UNKNOWN);
}
