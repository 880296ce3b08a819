import { ascend, COST, descend, reserveItems, reserveText, spend } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import { Float } from "../json.ts";
import { enclose, join, scan, type Str } from "../text/str.ts";
import { Bytes, Collection, IntRange, Tuple } from "./sequences.ts";
import { bare, Instance, isList, numberOf, strOf, typeName, Undefined, type List, type Value } from "./value.ts";

/** Equal for two values exactly when Python takes them for the same key. */
type Hash = string | number | null | Instance;

/** Up to this size, searching the keys is faster than building an index. */
const SMALL = 8;

/** Hashes that start with NUL stand for values other than strings, so a string that does gets one more. */
export function hashOfText(text: string): string {
  return isOwnHash(text) ? text : `\0${text}`;
}

export function isOwnHash(text: string): boolean {
  return text === "" || text.charCodeAt(0) !== 0;
}

export function hashOf(key: Value): Hash {
  const str = strOf(key);
  if (str !== undefined) return hashOfText(scan(str));
  const number = numberOf(key);
  if (number instanceof Float) {
    if (Number.isNaN(number.value)) unsupported("NaN as a key");
    return Number.isInteger(number.value) && !Number.isSafeInteger(number.value) ? hashOf(BigInt(+number)) : +number;
  }
  if (typeof number === "bigint") return `\0#${scan(number.toString(16))}`;
  if (number !== undefined) return number;
  if (bare(key) === null) return null;
  if (key instanceof Undefined) return "\0undefined";
  if (key instanceof Tuple || key instanceof IntRange || key instanceof Bytes) return hashOfItems(key);
  return key instanceof Instance && isHashable(key) ? key : fail("type", `unhashable type: '${typeName(key)}'`);
}

function hashOfItems({ typeName: type, items }: Collection): string {
  descend();
  reserveItems(4 * items.length);
  const parts = items.map(hashOf).map((hash) => {
    if (hash instanceof Instance) return unsupported(`a ${hash.typeName} object inside a key`);
    return typeof hash === "string" ? `${hash.length}:${hash}` : String(hash);
  });
  reserveText(parts.reduce((length, part) => length + part.length, 0));
  return ascend(`\0${type}(${parts.join(",")})`);
}

export class Dict extends Instance {
  readonly keys: Value[];
  readonly values: Value[];
  #hashes: Hash[];
  #index: Map<Hash, number> | undefined;

  /** The three lists run in parallel. One list may serve for both the keys and the hashes. */
  constructor(keys: Value[] = [], values: Value[] = [], hashes: Hash[] = []) {
    super();
    spend(2 * COST.structure);
    this.keys = keys;
    this.values = values;
    this.#hashes = hashes;
  }

  static from(entries: Iterable<readonly [Value, Value]>): Dict {
    const dict = new Dict();
    for (const [key, value] of entries) dict.set(key, value);
    return dict;
  }

  get typeName(): string {
    return "dict";
  }

  get(key: Value): Value | undefined {
    return this.getByHash(hashOf(key));
  }

  getByHash(hash: Hash): Value | undefined {
    const position = this.#find(hash);
    return position === -1 ? undefined : this.values[position];
  }

  /** For a text that is its own hash. The most frequent look-up of all, so it has a loop of its own. */
  getByName(name: string): Value | undefined {
    const hashes = this.#hashes;
    if (hashes.length > SMALL) return this.getByHash(name);
    for (let position = 0; position < hashes.length; position++) {
      if (hashes[position] === name) return this.values[position];
    }
    return undefined;
  }

  set(key: Value, value: Value, hash = hashOf(key)): void {
    const position = this.#find(hash);
    if (position !== -1) {
      this.values[position] = value;
      return;
    }
    spend(COST.structure);
    this.#index?.set(hash, this.keys.length);
    if (this.#hashes === this.keys) this.#hashes = this.#hashes.slice();
    this.#hashes.push(hash);
    this.keys.push(key);
    this.values.push(value);
  }

  entries(): [Value, Value][] {
    spend(this.keys.length * COST.object);
    return this.keys.map((key, position) => [key, this.values[position] as Value]);
  }

  pairs(): Tuple[] {
    return this.entries().map((entry) => new Tuple(entry));
  }

  override size(): number {
    return this.keys.length;
  }

  override iterate(): List {
    return this.keys;
  }

  override repr(show: (value: Value) => Str): Str {
    const members = this.entries().map(([key, value]) => enclose(show(key), ": ", show(value)));
    return enclose("{", join(members, ", "), "}");
  }

  #find(hash: Hash): number {
    const hashes = this.#hashes;
    if (hashes.length <= SMALL) {
      for (let position = 0; position < hashes.length; position++) if (hashes[position] === hash) return position;
      return -1;
    }
    // V8 hashes a very long string by its length alone, so each such key is compared with all the others.
    if (typeof hash === "string" && hash.length > 16_000) spend(hashes.length * hash.length * COST.character);
    this.#index ??= new Map(hashes.map((each, position) => [each, position]));
    return this.#index.get(hash) ?? -1;
  }
}

export class DictView extends Collection {
  readonly kind: "keys" | "values" | "items";
  readonly dict: Dict;

  constructor(dict: Dict, kind: DictView["kind"]) {
    super(kind === "items" ? dict.pairs() : dict[kind]);
    this.kind = kind;
    this.dict = dict;
  }

  get typeName(): string {
    return `dict_${this.kind}`;
  }

  override repr(show: (value: Value) => Str): Str {
    return enclose(`${this.typeName}(`, show(this.items), ")");
  }

  override attribute(name: string): undefined {
    return name === "mapping" ? unsupported("the mapping of a dict view") : undefined;
  }
}

/** Views of keys and of items behave as sets. */
export function isSetLike(value: Value): value is DictView {
  return value instanceof DictView && value.kind !== "values";
}

export function isHashable(value: Value): boolean {
  if (!(value instanceof Tuple)) return !isList(value) && !(value instanceof Dict) && !isSetLike(value);
  descend();
  spend(value.items.length);
  return ascend(value.items.every(isHashable));
}
