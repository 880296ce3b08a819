// `a.b`, `a[b]` and `a[b:c]` in Jinja's immutable sandbox. Every name is looked up in a table of ours.
import { COST, reserveItems, spend } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import { formatMethods } from "../format/braces.ts";
import { BYTES_METHODS } from "../methods/bytes.ts";
import { DICT_METHODS, LIST_METHODS, SEQUENCE_METHODS } from "../methods/containers.ts";
import { numberAttribute } from "../methods/numbers.ts";
import { MARKUP_METHODS, STRING_METHODS } from "../methods/strings.ts";
import { characters, countCodePoints, sliceCodePoints } from "../text/code-points.ts";
import { join, plain } from "../text/str.ts";
import { Dict, hashOfText, isHashable, isOwnHash } from "../values/dict.ts";
import { methodOf } from "../values/functions.ts";
import { repr } from "../values/print.ts";
import { Bytes, IntRange, Tuple } from "../values/sequences.ts";
import { bare, defined, Instance, intOf, isList, like, Markup, numberOf, strOf } from "../values/value.ts";
import { textOf, typeName, Undefined, type List, type Value } from "../values/value.ts";

const words = (text: string): ReadonlySet<string> => new Set(text.split(" "));

const LIST_MUTATORS = words("append clear extend insert pop remove reverse sort");
const DICT_MUTATORS = words("clear pop popitem setdefault update");
/** On a dict, these hide a key of the same name. */
const DICT_INTERNALS = words(
  "class class_getitem contains delattr delitem dir doc eq format ge getattribute getitem getstate gt hash init " +
    "init_subclass ior iter le len lt ne new or reduce reduce_ex repr reversed ror setattr setitem sizeof str subclasshook",
);

const EMPTY_DICT = new Dict();
const FORMAT_METHODS = formatMethods({ getAttribute, getItem });

const isDunder = (name: string): boolean => name.startsWith("__") && name.endsWith("__");
const isInternal = (name: string): boolean => isDunder(name) && DICT_INTERNALS.has(name.slice(2, -2));

function unsafe(owner: Value, name: string): Undefined {
  spend(COST.structure);
  return new Undefined(() => `access to attribute '${name}' of '${typeName(owner)}' object is unsafe.`, "sandbox");
}

export function missing(owner: Value, key: Value): Undefined {
  spend(2 * COST.object);
  return new Undefined(() => {
    const type = bare(owner) === null ? "None" : `${typeName(owner)} object`;
    if (key instanceof Instance || isList(key)) return `${type} has no such element`;
    return strOf(key) === undefined
      ? `${type} has no element ${plain(repr(key))}`
      : `'${type}' has no attribute ${plain(repr(key))}`;
  });
}

/** An attribute of the Python object itself, never an item. */
export function ownAttribute(owner: Value, name: string): Value | undefined {
  if (name.startsWith("_")) {
    if (isInternal(name)) return unsafe(owner, name);
    if (owner instanceof Undefined && isDunder(name)) return undefined;
    return defined(owner) instanceof Dict ? undefined : unsafe(owner, name);
  }
  if (owner instanceof Dict) return DICT_MUTATORS.has(name) ? unsafe(owner, name) : methodOf(DICT_METHODS, owner, name);
  if (owner instanceof Instance) {
    if (owner instanceof Undefined) return owner.fail();
    if (owner instanceof Bytes) return methodOf(BYTES_METHODS, owner, name) ?? unsupported(`"${name}" on bytes`);
    const attribute = owner.attribute?.(name);
    if (attribute !== undefined || !(owner instanceof Tuple || owner instanceof IntRange)) return attribute;
    return methodOf(SEQUENCE_METHODS, owner.items, name);
  }
  if (isList(owner)) return LIST_MUTATORS.has(name) ? unsafe(owner, name) : methodOf(LIST_METHODS, owner, name);
  if (owner instanceof Markup) return methodOf(MARKUP_METHODS, owner, name);
  const str = strOf(owner);
  if (str !== undefined) return methodOf(STRING_METHODS, str, name) ?? methodOf(FORMAT_METHODS, str, name);
  const number = numberOf(owner);
  return number === undefined ? undefined : numberAttribute(number, name);
}

export function getAttribute(owner: Value, name: string): Value {
  let found = ownAttribute(owner, name);
  if (found === undefined && owner instanceof Dict) found = owner.getByHash(hashOfText(name));
  return found === undefined ? missing(defined(owner), name) : found;
}

/** Whether a name is its own hash, is open to templates, and is hidden by no attribute of a dict. */
export function isPlainKey(name: string): boolean {
  return !name.startsWith("_") && isOwnHash(name) && !DICT_MUTATORS.has(name) && !DICT_METHODS.has(name);
}

export const missingKey = (key: Value): Undefined => missing(EMPTY_DICT, key);

export function getItem(owner: Value, key: Value): Value {
  let found = typeof key === "number" && isList(owner) ? owner.at(key) : ownItem(owner, key);
  if (found !== undefined) return found;
  const name = textOf(key);
  if (name !== undefined) found = ownAttribute(owner, name);
  return found === undefined ? missing(owner, key) : found;
}

function indexable(owner: Value): List | undefined {
  if (isList(owner)) return owner;
  return owner instanceof Tuple || owner instanceof IntRange || owner instanceof Bytes ? owner.items : undefined;
}

function ownItem(owner: Value, key: Value): Value | undefined {
  if (owner instanceof Dict) return typeof key === "string" || isHashable(key) ? owner.get(key) : undefined;
  const index = intOf(key);
  if (owner instanceof Undefined) return owner.fail();
  if (typeof index !== "number") return undefined;
  const str = strOf(owner);
  if (str === undefined) return indexable(owner)?.at(index);
  const length = countCodePoints(str);
  const position = index < 0 ? index + length : index;
  return position >= 0 && position < length ? like(owner, sliceCodePoints(str, position, position + 1)) : undefined;
}

function sliceIndex(bound: Value): number | undefined {
  if (bare(bound) === null) return undefined;
  return Number(intOf(bound) ?? fail("type", "slice indices must be integers or None"));
}

/** Where a slice starts or stops. `end` is which end of the items an omitted bound stands for. */
function sliceBound(bound: Value, length: number, step: number, end: "start" | "stop"): number {
  const low = step > 0 ? 0 : -1;
  const index = sliceIndex(bound);
  if (index === undefined) return step > 0 === (end === "start") ? low : low + length;
  return Math.min(low + length, Math.max(low, index < 0 ? index + length : index));
}

function sliceBounds(length: number, from: Value, to: Value, step: number): [start: number, stop: number] {
  return [sliceBound(from, length, step, "start"), sliceBound(to, length, step, "stop")];
}

function sliceItems<Item>(items: readonly Item[], from: Value, to: Value, step: number): Item[] {
  const start = sliceBound(from, items.length, step, "start");
  const stop = sliceBound(to, items.length, step, "stop");
  reserveItems(Math.max(0, (stop - start) / step));
  if (step === 1) return items.slice(start, stop);
  const picked: Item[] = [];
  for (let index = start; step > 0 ? index < stop : index > stop; index += step) picked.push(items[index] as Item);
  return picked;
}

export function getSlice(owner: Value, from: Value, to: Value, stride: Value): Value {
  if (isList(owner) && stride !== 0 && (stride === null || typeof stride === "number"))
    return sliceItems(owner, from, to, stride ?? 1);
  const str = strOf(defined(owner));
  const items = indexable(owner);
  if (str === undefined && !items) fail("type", `'${typeName(owner)}' object cannot be sliced`);
  const step = sliceIndex(stride) ?? 1;
  if (step === 0) fail("value", "slice step cannot be zero");
  if (str !== undefined) {
    if (step !== 1) return like(owner, join(sliceItems(characters(str), from, to, step)));
    return like(owner, sliceCodePoints(str, ...sliceBounds(countCodePoints(str), from, to, 1)));
  }
  if (owner instanceof IntRange) {
    const [start, stop] = sliceBounds(owner.size(), from, to, step);
    const bounds = [owner.start + start * owner.step, owner.start + stop * owner.step, owner.step * step] as const;
    return bounds.every(Number.isSafeInteger)
      ? new IntRange(...bounds)
      : unsupported("a range with a bound past 2 ** 53");
  }
  const picked = sliceItems(items ?? [], from, to, step);
  if (owner instanceof Bytes) return new Bytes(picked);
  return owner instanceof Tuple ? new Tuple(picked) : picked;
}
