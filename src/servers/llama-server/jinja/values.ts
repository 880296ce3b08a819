// How llama.cpp's Jinja sees a value: its kinds, how they become text, and when two are equal.
import { ascend, descend, spend } from "../../../jinja/budget.ts";
import { fail } from "../../../jinja/errors.ts";
import { floatDigits } from "../../../jinja/format/digits.ts";
import { Float } from "../../../jinja/json.ts";
import { Loop } from "../../../jinja/runtime/loop.ts";
import { enclose, join, scan, stamp, Traced, type Str } from "../../../jinja/text/str.ts";
import { tojson } from "../../../jinja/filters/tojson.ts";
import { equals } from "../../../jinja/values/compare.ts";
import { Dict } from "../../../jinja/values/dict.ts";
import { isNegative } from "../../../jinja/values/floats.ts";
import { Namespace } from "../../../jinja/values/namespace.ts";
import { toStr } from "../../../jinja/values/print.ts";
import { Collection, listOf, Tuple } from "../../../jinja/values/sequences.ts";
import { bare, isList, NO_KEYWORDS, numberOf, Sourced, Undefined } from "../../../jinja/values/value.ts";
import type { List, Value } from "../../../jinja/values/value.ts";

export type Kind = "string" | "int" | "float" | "bool" | "none" | "undefined" | "list" | "dict" | "loop" | "function";

export const UNDEFINED = new Undefined("the value is undefined");

export function kindOf(boxed: Value): Kind {
  if (typeof boxed === "string" || boxed instanceof Traced) return "string";
  if (boxed instanceof Dict || boxed instanceof Namespace) return "dict";
  const value = bare(boxed);
  if (value === null) return "none";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "number" || typeof value === "bigint") return "int";
  if (value instanceof Undefined) return "undefined";
  if (isList(value) || value instanceof Collection) return "list";
  if (value instanceof Float) return "float";
  return value instanceof Loop ? "loop" : "function";
}

export const isNumber = (kind: Kind): boolean => kind === "int" || kind === "float";
export const isNothing = (kind: Kind): boolean => kind === "none" || kind === "undefined";

/** What Python's Jinja may well do. */
export function cannot(what: string): never {
  return fail("type", `llama.cpp's Jinja cannot ${what}`);
}

export function described(value: Value): string {
  const kind = kindOf(value);
  if (kind === "undefined") return "an undefined value";
  return kind === "none" ? kind : `${kind === "int" ? "an" : "a"} ${kind}`;
}

function expect(value: Value, kind: Kind): Value {
  return kindOf(value) === kind ? value : cannot(`use ${described(value)} where it needs the type ${kind}`);
}

export const asString = (value: Value): Str => expect(value, "string") as Str;
export const asInt = (value: Value): number => Number(bare(expect(value, "int")));
export const asList = (value: Value): List => listOf(expect(value, "list"));

/** A namespace is an ordinary dict there. */
export function asDict(value: Value): Dict {
  return value instanceof Namespace ? value.attributes : (expect(value, "dict") as Dict);
}

function floatText(value: number, type: "f" | "g"): string {
  const digits = floatDigits(Math.abs(value), type, 6, false);
  return (isNegative(value) ? "-" : "") + (type === "f" ? digits.replace(/(?<=\.\d+?)0+$/, "") : digits);
}

/** A float has six decimals when printed (`f`), and six digits in JSON (`g`). Integers have 64 bits. */
export function numeral(value: Value, type: "f" | "g"): Str {
  const number = numberOf(value);
  const overflows = typeof number === "bigint" && (number >= 2n ** 64n || number < -(2n ** 63n));
  const text =
    number instanceof Float || overflows
      ? floatText(Number(number), type)
      : String(typeof number === "bigint" ? BigInt.asIntN(64, number) : number);
  return value instanceof Sourced ? stamp(text, value.origin) : text;
}

export function quoted(str: Str, ascii = false): Str {
  return tojson(str, ascii ? [true] : [], NO_KEYWORDS) as Str;
}

/** The text that concatenation and string filters use. */
export function textFor(value: Value): Str {
  const kind = kindOf(value);
  if (kind === "string") return value as Str;
  if (isNumber(kind)) return numeral(value, "f");
  if (kind === "function" || kind === "loop") return cannot(`turn ${described(value)} into text`);
  if (kind !== "list" && kind !== "dict") return toStr(value);
  descend();
  if (kind === "dict") {
    const members = asDict(value)
      .entries()
      .map(([key, item]) => enclose(itemText(key), ": ", itemText(item)));
    return ascend(enclose("{", join(members, ", "), "}"));
  }
  const items = asList(value).map(itemText);
  const [open, close] = value instanceof Tuple ? ["(", items.length === 1 ? ",)" : ")"] : ["[", "]"];
  return ascend(enclose(open, join(items, ", "), close));
}

/** Unlike Python, it escapes nothing in a string that has no apostrophe. */
function itemText(item: Value): Str {
  spend(2);
  if (item instanceof Undefined) return "Undefined";
  const text = textFor(item);
  if (kindOf(item) !== "string") return text;
  return scan(text).includes("'") ? quoted(text) : enclose("'", text, "'");
}

/** What `{{ value }}` prints: a list's items one after another, and nothing for none or a dict. */
export function printed(value: Value): Str {
  const kind = kindOf(value);
  if (kind === "string") return value as Str;
  if (kind === "bool" || isNumber(kind)) return textFor(value);
  if (kind !== "list") return "";
  descend();
  spend(asList(value).length);
  return ascend(join(asList(value).map(printed)));
}

/** A list or dict that holds another equals nothing, not even itself. The order of a dict's keys counts. */
export function same(left: Value, right: Value): boolean {
  const kind = kindOf(left);
  if (kind === "list" || kind === "dict") {
    if (kindOf(right) !== kind || left instanceof Tuple !== right instanceof Tuple) return false;
    const [ours, theirs] = [membersOf(left), membersOf(right)];
    const matches = (member: Value, index: number) => isFixed(member) && same(member, theirs[index] ?? null);
    descend();
    spend(ours.length + theirs.length);
    return ascend(ours.length === theirs.length && ours.every(matches));
  }
  return equals(left, right);
}

function membersOf(value: Value): List {
  return kindOf(value) === "list" ? asList(value) : asDict(value).entries().flat();
}

function isFixed(value: Value): boolean {
  return value instanceof Tuple || !["list", "dict"].includes(kindOf(value));
}
