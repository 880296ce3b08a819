import { ascend, COST, descend, reserveItems, spend } from "../budget.ts";
import { fail, pastLimit, unsupported } from "../errors.ts";
import { TEMPLATE_LIMITS } from "../limits.ts";
import { hexEscape } from "../syntax/string-literal.ts";
import { characters, countCodePoints } from "../text/code-points.ts";
import { concat, enclose, join, substitute, type Str } from "../text/str.ts";
import { Instance, isList, strOf, typeName, type List, type Value } from "./value.ts";

/** A tuple, a range or a view of a dict. */
export abstract class Collection extends Instance {
  readonly items: List;

  constructor(items: List) {
    super();
    spend(COST.object);
    this.items = items;
  }

  override size(): number {
    return this.items.length;
  }

  override iterate(): List {
    return this.items;
  }
}

export class Tuple extends Collection {
  get typeName(): string {
    return "tuple";
  }

  override repr(show: (value: Value) => Str): Str {
    return enclose("(", join(this.items.map(show), ", "), this.items.length === 1 ? ",)" : ")");
  }
}

/** What `encode` gives. It can be measured, indexed, sliced, compared for equality, printed and decoded. */
export class Bytes extends Collection {
  get typeName(): string {
    return "bytes";
  }

  override repr(show: (value: Value) => Str): Str {
    reserveItems(this.items.length);
    const text = this.items.map((byte) => String.fromCharCode(byte as number)).join("");
    return concat("b", substitute(show(text), /\P{ASCII}/gu, hexEscape));
  }
}

/** Call before an operation that means something else for bytes than for other sequences. */
export function refuseBytes(operation: string, ...operands: List): void {
  if (operands.some((operand) => operand instanceof Bytes)) unsupported(`${operation} on bytes`);
}

export class IntRange extends Collection {
  readonly start: number;
  readonly stop: number;
  readonly step: number;

  constructor(start: number, stop: number, step: number) {
    const length = Math.max(0, Math.ceil((stop - start) / step));
    if (length > TEMPLATE_LIMITS.range) pastLimit("range");
    spend(length);
    const items: number[] = [];
    for (let item = start; items.length < length; item += step) items.push(item);
    super(items);
    this.start = start;
    this.stop = stop;
    this.step = step;
  }

  get typeName(): string {
    return "range";
  }

  override repr(): Str {
    return `range(${this.start}, ${this.stop}${this.step === 1 ? "" : `, ${this.step}`})`;
  }

  override attribute(name: string): Value | undefined {
    return name === "start" || name === "stop" || name === "step" ? this[name] : undefined;
  }
}

/** A generator: it does its work, and meets its errors, only as it is read, and it can be read once. */
export class Lazy extends Instance {
  readonly #source: Iterator<Value>;
  readonly #typeName: string;
  #running = false;

  constructor(source: Iterable<Value>, name = "generator") {
    super();
    spend(2 * COST.structure);
    this.#source = source[Symbol.iterator]();
    this.#typeName = name;
  }

  get typeName(): string {
    return this.#typeName;
  }

  // With no `return` method, a reader that stops early leaves the rest for the next one.
  override iterate(): Iterable<Value> {
    return { [Symbol.iterator]: () => ({ next: () => this.#next() }) };
  }

  #next(): IteratorResult<Value> {
    if (this.#running) fail("value", "generator already executing");
    this.#running = true;
    descend();
    const result = this.#source.next();
    this.#running = false;
    return ascend(result);
  }
}

export function isIterable(value: Value): boolean {
  return value instanceof Instance ? value.iterate !== undefined : isList(value) || strOf(value) !== undefined;
}

export function iterate(value: Value): Iterable<Value> {
  if (isList(value)) return value;
  if (value instanceof Instance && value.iterate) return value.iterate();
  return characters(strOf(value) ?? fail("type", `'${typeName(value)}' object is not iterable`));
}

/** Everything in an iterable, paid for. The result may be the value's own list. */
export function listOf(value: Value): List {
  const source = iterate(value);
  const items = isList(source) ? source : Array.from(source);
  reserveItems(items.length);
  return items;
}

export function lengthOf(value: Value): number {
  if (isList(value)) return value.length;
  if (value instanceof Instance && value.size) return value.size();
  return countCodePoints(strOf(value) ?? fail("type", `object of type '${typeName(value)}' has no len()`));
}

export function unpack(value: Value, count: number): List {
  const items: Value[] = [];
  for (const item of iterate(value)) {
    if (items.push(item) > count) fail("value", `too many values to unpack (expected ${count})`);
  }
  if (items.length < count) fail("value", `not enough values to unpack (expected ${count}, got ${items.length})`);
  return items;
}
