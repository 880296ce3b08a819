// Which parts of the request a value was made from.
import { originsOf, type Value } from "../../../jinja/inspect.ts";
import type { JsonPath } from "../../../jinja/json.ts";
import { Traced } from "../../../jinja/text/str.ts";
import type { Origin } from "../../../jinja/trace.ts";
import { Dict } from "../../../jinja/values/dict.ts";
import { itemsOf, membersOf } from "../values.ts";
import { fieldId, kindOf } from "./fields.ts";

/** Most strings have one origin, and this runs for every comparison of every render. */
function originsIn(value: Value): Origin[] {
  return value instanceof Traced && value.origin && !value.left ? [value.origin] : originsOf(value);
}

function fieldPathsIn(value: Value | undefined): JsonPath[] {
  const paths: JsonPath[] = [];
  if (typeof value !== "object" || value instanceof Dict) return paths;
  for (const member of membersOf(value)) {
    if (typeof member !== "object" || itemsOf(member)) continue;
    for (const origin of originsIn(member)) {
      if (origin.kind === "input" && !origin.key && kindOf(origin.path)) paths.push(origin.path);
    }
  }
  return paths;
}

export function fieldIdsIn(value: Value | undefined): string[] {
  return fieldPathsIn(value).map(fieldId);
}

export function holdsField(value: Value | undefined): boolean {
  return fieldPathsIn(value).length > 0;
}

/** Where an argument's name lies, for that name itself, for a call's arguments or for a tool's parameters. */
export function argumentPath(value: Value | undefined): JsonPath | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const isDict = value instanceof Dict;
  if (!isDict && itemsOf(value)) return undefined;
  const [origin] = originsIn(isDict ? (value.keys[0] ?? null) : value);
  if (origin?.kind !== "input" || !origin.key) return undefined;
  const { path } = origin;
  return (kindOf(path) === "argument" && path.at(-1) !== "arguments") || (isDict && path.at(-2) === "properties")
    ? path
    : undefined;
}
