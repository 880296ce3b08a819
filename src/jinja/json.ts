/** A float with a whole value, such as 1.0, which a JavaScript number cannot tell from the integer. */
export class Float {
  readonly value: number;

  constructor(value: number) {
    this.value = value;
  }

  valueOf(): number {
    return this.value;
  }

  toJSON(): number {
    return this.value;
  }
}

/** JSON as Python reads it. A `number` is an int when it is whole and a float otherwise. */
export type Json = null | boolean | number | bigint | string | Float | readonly Json[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

export type JsonPath = readonly (string | number)[];

/** JavaScript lists integer-like keys first, so objects that have one carry their written order here. */
const KEY_ORDER = Symbol.for("chatgate.keyOrder");

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Float);
}

export function isJsonArray(value: unknown): value is readonly Json[] {
  return Array.isArray(value);
}

/** Of the result of `Object.keys`, which starts with the integer-like ones. */
export function mayBeReordered(keys: readonly string[]): boolean {
  const first = keys[0]?.charCodeAt(0) ?? 0;
  return first >= 0x30 && first <= 0x39;
}

/** An object's keys in the order they were written. */
export function orderedKeys(object: JsonObject): string[] {
  const keys = Object.keys(object);
  if (!mayBeReordered(keys)) return keys;
  const written = (object as { [KEY_ORDER]?: readonly string[] })[KEY_ORDER];
  if (!written) return keys;
  return [...new Set([...written.filter((key) => Object.hasOwn(object, key)), ...keys])];
}

/** As in JSON.stringify, a key whose value is `undefined` is absent. */
export function orderedEntries(object: JsonObject): [string, Json][] {
  const entries: [string, Json][] = [];
  for (const key of orderedKeys(object)) {
    const value = object[key];
    if (value !== undefined) entries.push([key, value]);
  }
  return entries;
}

export function orderedObject(entries: readonly (readonly [string, Json])[]): JsonObject {
  // Assigning is several times as quick, and right for any key but one.
  const assigned: Record<string, Json> = {};
  let isPlain = true;
  for (const [key, value] of entries) {
    isPlain &&= key !== "__proto__" && !mayBeReordered([key]);
    if (isPlain) assigned[key] = value;
  }
  if (isPlain) return assigned;
  const object = Object.fromEntries(entries);
  if (Object.keys(object).some((key, index) => key !== entries[index]?.[0])) {
    // Enumerable, so that the order survives a spread.
    Object.defineProperty(object, KEY_ORDER, { value: entries.map(([key]) => key), enumerable: true });
  }
  return object;
}
