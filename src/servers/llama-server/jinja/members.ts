// Filters and methods are the same functions there, looked up by the kind of the value.
import { Float } from "../../../jinja/json.ts";
import { getAttribute, getSlice } from "../../../jinja/runtime/lookup.ts";
import { plain, scan } from "../../../jinja/text/str.ts";
import { Method, table, type Native, type Natives } from "../../../jinja/values/functions.ts";
import { bare, isTruthy, NO_KEYWORDS, Undefined, type Value } from "../../../jinja/values/value.ts";
import { DICT_FUNCTIONS, LIST_FUNCTIONS, or, toJson } from "./collections.ts";
import { byteLength, sliceBytes, stepBytes, STRING_FUNCTIONS } from "./strings.ts";
import { noteUse } from "./uses.ts";
import { asDict, asInt, asList, asString, cannot, described, isNothing, kindOf, textFor, UNDEFINED } from "./values.ts";
import type { Kind } from "./values.ts";

const words = (names: string): string[] => names.split(" ");
const all = (names: string, native: Native) => Object.fromEntries(words(names).map((name) => [name, native]));

/** It replaces none too. */
const withDefault: Native = (self, [fallback, whenFalsy = false], keywords) => {
  if (fallback === undefined && keywords.size === 0) cannot('apply "default" without a value');
  const missing = isTruthy(keywords.get("boolean") ?? whenFalsy) ? !isTruthy(self) : isNothing(kindOf(self));
  return missing ? or(fallback, UNDEFINED) : self;
};

const COMMON = { default: withDefault, tojson: toJson };
const asJson: Native = (self) => toJson(self, [], NO_KEYWORDS);
const CONVERSIONS: Record<string, Native> = {
  int: (self) => Math.trunc(Number(bare(self))) + 0,
  float: (self) => new Float(Number(bare(self))),
};
const NUMBER_FUNCTIONS = table({
  ...COMMON,
  ...CONVERSIONS,
  ...all("safe string", asJson),
  abs: (self) => (kindOf(self) === "int" ? Math.abs(asInt(self)) : new Float(Math.abs(Number(bare(self))))),
});
const NO_ITEMS = all("items map reject rejectattr select selectattr unique", () => []);

const FUNCTIONS: Record<Exclude<Kind, "function">, Natives> = {
  string: table({ ...COMMON, ...STRING_FUNCTIONS }),
  int: NUMBER_FUNCTIONS,
  float: NUMBER_FUNCTIONS,
  bool: table({ ...COMMON, ...CONVERSIONS, ...all("safe string", textFor) }),
  none: table({ ...COMMON, ...NO_ITEMS, ...all("safe string", textFor) }),
  list: table({ ...COMMON, ...LIST_FUNCTIONS }),
  dict: table({ tojson: toJson, ...DICT_FUNCTIONS }),
  loop: table({}),
  undefined: table({
    default: withDefault,
    ...NO_ITEMS,
    ...all("list reverse sort", () => []),
    ...all("first last max min", () => UNDEFINED),
    ...all("length sum wordcount", () => 0),
    ...all("capitalize join lower replace safe string strip title truncate upper", () => ""),
  }),
};

const A_METHOD = 'a method, which is what it finds where a dict lacks a key such as "items"';
const LOOP_ATTRIBUTES = new Set(words("index index0 revindex revindex0 first last length previtem nextitem"));
/** Written with no arguments, these first turn any value into text. */
const TEXT_FILTERS = new Set(words("capitalize lower replace strip title upper wordcount"));

function functionsOf(owner: Value, name: string): Natives {
  noteUse(owner, name === "selectattr" ? "list" : "read");
  const kind = kindOf(owner);
  if (kind !== "function") return FUNCTIONS[kind];
  return cannot(`read "${name}" of ${A_METHOD}`);
}

export function filterNamed(written: string): Native {
  const name = written === "trim" ? "strip" : written;
  return (self, args, keywords) => {
    const coerced = TEXT_FILTERS.has(name) && args.length + keywords.size === 0 && !(self instanceof Undefined);
    const subject = coerced ? textFor(self) : self;
    const native = functionsOf(subject, name).get(name) ?? cannot(`apply "${written}" to ${described(self)}`);
    return native(subject, args, keywords);
  };
}

function methodNamed(owner: Value, name: string): Value | undefined {
  const native = functionsOf(owner, name).get(name);
  return native && new BoundMethod(native, owner);
}

class BoundMethod extends Method<Value> {
  /** Asked for in a condition, such as `if schema['items']`. */
  override size(): never {
    return cannot(`test ${A_METHOD}`);
  }
}

export function attribute(owner: Value, name: string): Value {
  return methodNamed(owner, name) ?? item(owner, name);
}

export function item(owner: Value, key: Value): Value {
  if (key instanceof Undefined || owner instanceof Undefined) return UNDEFINED;
  const value = lookUp(owner, key);
  noteUse(value);
  noteUse(owner, kindOf(key) === "int" ? "list" : "read");
  return value;
}

function lookUp(owner: Value, key: Value): Value {
  const [kind, keyKind] = [kindOf(owner), kindOf(key)];
  const member = kind === "dict" ? asDict(owner).get(key) : undefined;
  if (member !== undefined) return member;
  if (keyKind === "string") {
    const name = scan(asString(key));
    if (kind === "loop" && LOOP_ATTRIBUTES.has(name)) return getAttribute(owner, name);
    return methodNamed(owner, name) ?? UNDEFINED;
  }
  if (kind === "dict") return UNDEFINED;
  if (keyKind !== "int" || (kind !== "list" && kind !== "string"))
    cannot(`index ${described(owner)} with ${described(key)}`);
  const index = asInt(key);
  if (kind === "list") return or(asList(owner).at(index), UNDEFINED);
  const byte = index < 0 ? "" : sliceBytes(asString(owner), index, index + 1);
  return plain(byte) === "" ? UNDEFINED : byte;
}

/** A bound that is left out is `undefined`. A negative step ignores both bounds. */
export function sliceOf(owner: Value, bounds: readonly (Value | undefined)[]): Value {
  noteUse(owner);
  const kind = kindOf(owner);
  if (kind !== "list" && kind !== "string") cannot(`slice ${described(owner)}`);
  const [from = 0, to = Number.MAX_SAFE_INTEGER, step = 1] = bounds.map((bound) =>
    bound === undefined ? bound : asInt(bound),
  );
  const pick = (items: Value): Value =>
    step < 0 ? getSlice(items, null, null, step) : getSlice(items, from, to, step);
  if (kind === "list") return pick(owner);
  const str = asString(owner);
  if (step !== 1) return stepBytes(str, (bytes) => pick(bytes) as number[]);
  const length = byteLength(str);
  const within = (bound: number): number => (bound < 0 ? Math.max(length + bound, 0) : Math.min(bound, length));
  return sliceBytes(str, within(from), within(to));
}
