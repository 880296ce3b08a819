import { fail, Fault, unsupported, type UnknownName } from "../errors.ts";
import { Float } from "../json.ts";
import { plain, Traced, type Str } from "../text/str.ts";
import type { Origin } from "../trace.ts";

/** An int is a `number` while it is a safe integer and a `bigint` beyond; every float is a `Float`. */
export type Int = number | bigint;
export type Scalar = null | boolean | Int | Float;
export type List = readonly Value[];
/** A Python value. Nothing else ever reaches a template, and no name is ever looked up on a JavaScript object. */
export type Value = Scalar | Sourced | Str | Markup | List | Instance;

export type Keywords = ReadonlyMap<string, Value>;
export const NO_KEYWORDS: Keywords = new Map();

/** A scalar of the input, in a traced render. */
export class Sourced {
  readonly value: Scalar;
  readonly origin: Origin;

  constructor(value: Scalar, origin: Origin) {
    this.value = value;
    this.origin = origin;
  }
}

/** A string marked safe for HTML, which escapes whatever is added to it. */
export class Markup {
  readonly str: Str;

  constructor(str: Str) {
    this.str = str;
  }
}

/** Any other Python object. The optional members are the protocols that it supports. */
export abstract class Instance {
  abstract get typeName(): string;

  /** Most objects print with their memory address, which nothing can reproduce. */
  repr(_show: (value: Value) => Str): Str {
    return unsupported(`printing a ${this.typeName} object`);
  }

  size?(): number;
  iterate?(): Iterable<Value>;
  attribute?(name: string): Value | undefined;
  call?(args: List, keywords: Keywords): Value;
}

export class Undefined extends Instance {
  readonly #explain: string | (() => string);
  readonly #kind: "undefined" | "sandbox";
  readonly #unknown: UnknownName | undefined;

  constructor(explain: string | (() => string), kind: "undefined" | "sandbox" = "undefined", unknown?: UnknownName) {
    super();
    this.#unknown = unknown;
    this.#explain = explain;
    this.#kind = kind;
  }

  get typeName(): string {
    return "Undefined";
  }

  fail(): never {
    const message = typeof this.#explain === "string" ? this.#explain : this.#explain();
    throw new Fault(this.#kind, message, undefined, { unknown: this.#unknown });
  }

  override repr(): Str {
    return "Undefined";
  }

  override size(): number {
    return 0;
  }

  override iterate(): List {
    return [];
  }

  override call(): never {
    return this.fail();
  }
}

export function bare(value: Value): Exclude<Value, Sourced> {
  return value instanceof Sourced ? value.value : value;
}

export function defined(value: Value): Value {
  return value instanceof Undefined ? value.fail() : value;
}

export function isList(value: unknown): value is List {
  return Array.isArray(value);
}

/** The characters of a `str`, which may be markup. */
export function strOf(value: Value): Str | undefined {
  if (typeof value === "string" || value instanceof Traced) return value;
  return value instanceof Markup ? value.str : undefined;
}

export function textOf(value: Value): string | undefined {
  const str = strOf(value);
  return str === undefined ? undefined : plain(str);
}

/** Keeps the result of an operation on markup as markup. */
export function like(model: Value, str: Str): Str | Markup {
  return model instanceof Markup ? new Markup(str) : str;
}

/** An int or a float. Booleans are ints. */
export function numberOf(value: Value): Int | Float | undefined {
  const scalar = bare(value);
  if (typeof scalar === "number" || typeof scalar === "bigint" || scalar instanceof Float) return scalar;
  return typeof scalar === "boolean" ? Number(scalar) : undefined;
}

export function intOf(value: Value): Int | undefined {
  const number = numberOf(value);
  return number instanceof Float ? undefined : number;
}

export function isTruthy(value: Value): boolean {
  if (typeof value === "boolean") return value;
  if (typeof value !== "object" || value === null) return Boolean(value);
  if (value instanceof Undefined) return false;
  if (value instanceof Instance) return value.size?.() !== 0;
  if (isList(value)) return value.length > 0;
  if (value instanceof Sourced) return isTruthy(value.value);
  return value instanceof Float ? value.value !== 0 : textOf(value) !== "";
}

export function typeName(boxed: Value): string {
  const value = bare(boxed);
  if (value === null) return "NoneType";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "number" || typeof value === "bigint") return "int";
  if (value instanceof Float) return "float";
  if (value instanceof Markup) return "Markup";
  if (value instanceof Instance) return value.typeName;
  return isList(value) ? "list" : "str";
}

export function expectStr(value: Value): Str {
  return strOf(value) ?? fail("type", `expected str, not ${typeName(value)}`);
}

/** An int used as a count or a width. */
export function expectInt(value: Value): number {
  const int = intOf(value) ?? fail("type", `'${typeName(value)}' object cannot be interpreted as an integer`);
  if (typeof int === "bigint" && BigInt.asIntN(64, int) !== int) fail("value", "the integer is too large for an index");
  return Number(int);
}
