import { COST, spend } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import type { Str } from "../text/str.ts";
import { equals } from "../values/compare.ts";
import { methodOf, table, takes, variadic } from "../values/functions.ts";
import { Instance, isList, Undefined, type Keywords, type List, type Value } from "../values/value.ts";

const NO_PREVIOUS = new Undefined("there is no previous item");
const NO_NEXT = new Undefined("there is no next item");

const METHODS = table<Loop>({
  cycle: variadic((loop, items) =>
    items.length === 0 ? fail("type", "no items for cycling given") : (items[loop.index0 % items.length] as Value),
  ),
  changed: variadic((loop, values) => loop.changed(values)),
});

const RECURSE = takes<(items: Value) => Value>("iterable", (recurse, items) => recurse(items));

/** The `loop` variable. It reads ahead only as far as the template asks, since reading can run a loop's filter. */
export class Loop extends Instance {
  index0 = -1;
  readonly #items: List;
  #rest: Iterator<Value> | undefined;
  readonly #depth0: number;
  readonly #recurse: ((items: Value) => Value) | undefined;
  #lastChanged: List | undefined;

  constructor(items: Iterable<Value>, depth0: number, recurse?: (items: Value) => Value) {
    super();
    spend(COST.structure);
    this.#items = isList(items) ? items : [];
    this.#rest = isList(items) ? undefined : items[Symbol.iterator]();
    this.#depth0 = depth0;
    this.#recurse = recurse;
  }

  get typeName(): string {
    return "LoopContext";
  }

  advance(): Value | undefined {
    const item = this.#itemAt(this.index0 + 1);
    if (item !== undefined) this.index0++;
    return item;
  }

  changed(values: List): boolean {
    if (this.#lastChanged && equals(this.#lastChanged, values)) return false;
    this.#lastChanged = values;
    return true;
  }

  override size(): number {
    this.#itemAt(Number.MAX_SAFE_INTEGER);
    return this.#items.length;
  }

  override iterate(): never {
    return unsupported('iterating over "loop"');
  }

  override repr(): Str {
    return `<LoopContext ${this.index0 + 1}/${this.size()}>`;
  }

  override call(args: List, keywords: Keywords): Value {
    return RECURSE(this.#recurse ?? fail("type", 'the loop must be marked "recursive" to be called'), args, keywords);
  }

  override attribute(name: string): Value | undefined {
    const { index0 } = this;
    switch (name) {
      case "index0":
        return index0;
      case "index":
        return index0 + 1;
      case "first":
        return index0 === 0;
      case "last":
        return this.#itemAt(index0 + 1) === undefined;
      case "length":
        return this.size();
      case "revindex":
        return this.size() - index0;
      case "revindex0":
        return this.size() - index0 - 1;
      case "previtem":
        return index0 === 0 ? NO_PREVIOUS : this.#items[index0 - 1];
      case "nextitem":
        return this.#itemAt(index0 + 1) === undefined ? NO_NEXT : this.#items[index0 + 1];
      case "depth":
        return this.#depth0 + 1;
      case "depth0":
        return this.#depth0;
      default:
        return methodOf(METHODS, this, name);
    }
  }

  #itemAt(index: number): Value | undefined {
    while (this.#rest && index >= this.#items.length) {
      const next = this.#rest.next();
      if (next.done) this.#rest = undefined;
      else (this.#items as Value[]).push(next.value);
    }
    return index < this.#items.length ? this.#items[index] : undefined;
  }
}
