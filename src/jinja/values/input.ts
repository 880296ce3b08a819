import { ascend, COST, descend, spend } from "../budget.ts";
import {
  Float,
  hasWrittenOrder,
  isJsonArray,
  orderedKeys,
  type Json,
  type JsonObject,
  type JsonPath,
} from "../json.ts";
import { Traced } from "../text/str.ts";
import { Dict, hashOfText } from "./dict.ts";
import { toInt } from "./numbers.ts";
import { Sourced, type Scalar, type Value } from "./value.ts";

/**
 * Copies data into Python's values. With a `path`, each string, key and scalar remembers where it was found. What is
 * not JSON is read as `JSON.stringify` would write it, since that is what a server would be sent.
 */
export function importJson(json: Json | undefined, path?: JsonPath): Value {
  if (path) spend(COST.object + path.length);
  if (typeof json === "string") return path ? new Traced(json, { kind: "input", path }) : json;
  if (typeof json !== "object" || json === null || json instanceof Float) {
    return path ? new Sourced(importScalar(json), { kind: "input", path }) : importScalar(json);
  }
  descend();
  return ascend(isJsonArray(json) ? importArray(json, path) : importObject(json, path));
}

function importScalar(json: unknown): Scalar {
  if (typeof json === "bigint") return toInt(json);
  if (typeof json !== "number") return typeof json === "boolean" || json instanceof Float ? json : null;
  if (Number.isSafeInteger(json)) return json + 0;
  return Number.isInteger(json) && Math.abs(json) < 1e21 ? BigInt(String(json)) : new Float(json);
}

function importArray(array: readonly Json[], path: JsonPath | undefined): Value {
  spend(array.length * COST.item);
  const items = array.slice() as Value[];
  for (let index = 0; index < array.length; index++) items[index] = importJson(array[index], path?.concat(index));
  return items;
}

function importObject(object: JsonObject, path: JsonPath | undefined): Value {
  const { toJSON } = object as { toJSON?: unknown };
  if (typeof toJSON === "function") return importJson(toJSON.call(object) as Json, path);
  const names = orderedKeys(object);
  // Reading all the values at once is much faster than reading each by its name.
  const members = hasWrittenOrder(object) ? names.map((name) => object[name]) : Object.values(object);
  const values = members as Value[];
  const keys: Value[] = path ? names.slice() : names;
  let count = 0;
  let ownHashes = true;
  for (let index = 0; index < members.length; index++) {
    const member = members[index];
    if (member === undefined || typeof member === "function") continue;
    const name = (names[count] = names[index] as string);
    ownHashes &&= hashOfText(name) === name;
    const inner = path?.concat(name);
    if (inner) keys[count] = new Traced(name, { kind: "input", path: inner, key: true });
    values[count++] = importJson(member, inner);
  }
  if (count < names.length) names.length = keys.length = values.length = count;
  spend(count * COST.item);
  return new Dict(keys, values, ownHashes ? names : names.map(hashOfText));
}
