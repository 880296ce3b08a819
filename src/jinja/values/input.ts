import { ascend, COST, descend, spend } from "../budget.ts";
import { Float, isJsonArray, mayBeReordered, orderedKeys, type Json, type JsonObject, type JsonPath } from "../json.ts";
import { join, Traced, type Str } from "../text/str.ts";
import type { Locate, Origin } from "../trace.ts";
import { Dict, hashOfText, isOwnHash } from "./dict.ts";
import { toInt } from "./numbers.ts";
import { Sourced, type Scalar, type Value } from "./value.ts";

/**
 * Copies data into Python's values. With a `path`, each string, key and scalar remembers where it was found. What is
 * not JSON is read as `JSON.stringify` would write it, since that is what a server would be sent.
 */
export function importJson(json: Json | undefined, path?: JsonPath, locate?: Locate): Value {
  if (path) spend(COST.object + path.length);
  if (typeof json === "string") return path ? tracedText(json, { kind: "input", path }, locate) : json;
  if (typeof json !== "object" || json === null || json instanceof Float) {
    return path
      ? new Sourced(importScalar(json), locate?.(path, false)[0]?.origin ?? { kind: "input", path })
      : importScalar(json);
  }
  descend();
  return ascend(isJsonArray(json) ? importArray(json, path, locate) : importObject(json, path, locate));
}

function tracedText(text: string, own: Origin & { kind: "input" }, locate: Locate | undefined): Str {
  const stretches = locate?.(own.path, own.key ?? false) ?? [];
  if (stretches.length < 2) return new Traced(text, stretches[0]?.origin ?? own);
  return join(
    stretches.map(({ start, origin }, at) => new Traced(text.slice(start, stretches[at + 1]?.start), origin)),
  );
}

function importScalar(json: unknown): Scalar {
  if (typeof json === "bigint") return toInt(json);
  if (typeof json !== "number") return typeof json === "boolean" || json instanceof Float ? json : null;
  if (Number.isSafeInteger(json)) return json + 0;
  return Number.isInteger(json) && Math.abs(json) < 1e21 ? BigInt(String(json)) : new Float(json);
}

function importArray(array: readonly Json[], path: JsonPath | undefined, locate?: Locate): Value {
  spend(array.length * COST.item);
  const items = array.slice() as Value[];
  for (let index = 0; index < array.length; index++)
    items[index] = importJson(array[index], path && [...path, index], locate);
  return items;
}

function importObject(object: JsonObject, path: JsonPath | undefined, locate?: Locate): Value {
  const { toJSON } = object as { toJSON?: unknown };
  if (typeof toJSON === "function") return importJson(toJSON.call(object) as Json, path, locate);
  const listed = Object.keys(object);
  const names = mayBeReordered(listed) ? orderedKeys(object) : listed;
  // Reading all the values at once is much faster than reading each by its name.
  const members = names === listed ? Object.values(object) : names.map((name) => object[name]);
  const values = members as Value[];
  const keys: Value[] = path ? names.slice() : names;
  let count = 0;
  let ownHashes = true;
  for (let index = 0; index < members.length; index++) {
    const member = members[index];
    if (member === undefined || typeof member === "function") continue;
    const name = names[index] as string;
    ownHashes &&= isOwnHash(name);
    if (!path && count === index && typeof member === "string") {
      count++;
      continue;
    }
    names[count] = name;
    const inner = path && [...path, name];
    if (inner) keys[count] = tracedText(name, { kind: "input", path: inner, key: true }, locate);
    values[count++] = importJson(member, inner, locate);
  }
  if (count < names.length) names.length = keys.length = values.length = count;
  spend(count * COST.item);
  return new Dict(keys, values, ownHashes ? names : names.map(hashOfText));
}
