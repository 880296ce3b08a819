// Which parts of the request a value was made from.
import { originsOf, textOf, type Value } from "../jinja/inspect.ts";
import type { JsonPath } from "../jinja/json.ts";
import { Traced } from "../jinja/text/str.ts";
import type { Origin } from "../jinja/trace.ts";
import { itemsOf, membersOf, unwrapped } from "./values.ts";
import { isRequestText } from "../conversation/paths.ts";
import { addressOf } from "../conversation/fields.ts";

/** Most strings have one origin, and this runs for every comparison of every render. */
function originsIn(value: Value): Origin[] {
  return value instanceof Traced && value.origin && !value.left ? [value.origin] : originsOf(value);
}

/** Roles, types and the list of what is required are a request's shape, not its text. */
function isSaid(origin: Extract<Origin, { kind: "input" }>): boolean {
  const { path } = origin;
  const isShape =
    path.at(-1) === "role" || path.at(-1) === "type" || path.at(-2) === "type" || path.at(-2) === "required";
  return isRequestText(origin) && (!isShape || path.includes("arguments"));
}

function fieldPathsIn(value: Value | undefined): JsonPath[] {
  const paths: JsonPath[] = [];
  if (typeof value !== "object") return paths;
  for (const member of membersOf(unwrapped(value))) {
    if (typeof member !== "object" || itemsOf(member)) continue;
    for (const origin of originsIn(member)) {
      if (origin.kind === "input" && !origin.key && isSaid(origin)) paths.push(origin.path);
    }
  }
  return paths;
}

export function addressesIn(value: Value | undefined): string[] {
  return fieldPathsIn(value).map((path) => addressOf({ path }));
}

export function holdsField(value: Value | undefined): boolean {
  return fieldPathsIn(value).length > 0;
}

/** Where an argument's name lies, for that name itself, for a list of such names, or for a dict that they are keys of. */
export function argumentPath(value: Value | undefined): JsonPath | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const items = itemsOf(value);
  const name = items ? items[0] : value;
  if (typeof name !== "object" || name === null || itemsOf(name)) return undefined;
  const [origin] = originsIn(name);
  if (origin?.kind !== "input") return undefined;
  const { path, key } = origin;
  if (path[0] === "tools") {
    if (key) return path.at(-2) === "properties" ? path : undefined;
    const text = textOf(name);
    return path.at(-2) === "required" && text ? [...path.slice(0, -2), "properties", text] : undefined;
  }
  return key && path[2] === "tool_calls" && path.slice(0, -1).includes("arguments") ? path : undefined;
}
