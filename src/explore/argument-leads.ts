import type { ChatRequest } from "../chat/request.ts";
import { isJsonArray, isJsonObject, type Json, type JsonPath } from "../jinja/json.ts";
import { Dict } from "../jinja/values/dict.ts";
import { quote } from "../jinja/visible.ts";
import type { Decision } from "./decisions.ts";
import { Taint } from "./flow/taint.ts";
import { stringsIn } from "./values.ts";
import { valueAt, withValue } from "../conversation/paths.ts";
import { keyNamesIn } from "./keys.ts";
import type { Aim } from "./lead.ts";
import { argumentsPath, propertiesPath } from "./lists.ts";
import { argumentPath, holdsField } from "./origins.ts";
import type { Run } from "./runner.ts";

const MOST_SIGHTINGS = 8;
const MOST_NAMES = 4;
/** Some templates take a parameter with such a name for part of the schema, and leave it out with its markup. */
const SCHEMA_KEYWORDS = new Set(["type", "description", "properties", "required", "items", "enum", "nullable"]);

/** Renames an argument to the one that the decision asks for. A new one would bring its own markup with it. */
export function argumentLeads(decision: Decision, run: Run): Aim[] {
  const { form, question } = decision;
  if (form === "arithmetic" || form === "cut") return [];
  const { request, now } = run.trial;
  return (run.sightings.get(decision) ?? []).slice(0, MOST_SIGHTINGS).flatMap((sighting) => {
    const { operands } = sighting;
    const path = operands.map(argumentPath).find(Boolean) ?? (question && firstArgument(request, question.holder));
    const given = path && valueAt(request, path);
    if (!path || given === undefined) return [];
    const others = operands.filter(
      (operand) => !argumentPath(operand) && !(path[0] === "tools" && holdsField(operand)),
    );
    const names = question ? [question.name] : form === "keys" ? keyNamesIn(sighting) : others.flatMap(stringsIn);
    const values = typeof given === "string" && form === "member" ? [given, 7] : [given];
    return names
      .slice(0, MOST_NAMES)
      .filter((name) => valueAt(request, path.with(-1, name)) === undefined)
      .flatMap((name) =>
        values.map((value): Aim => {
          const [after, before] = [`a tool has an argument ${quote(name)}`, `no tool has an argument ${quote(name)}`];
          const oneSided =
            path[0] === "tools" && SCHEMA_KEYWORDS.has(name) && !operands.some((each) => each instanceof Dict);
          return {
            key: `${name} ${typeof value}`,
            moves: () => [
              { trial: { request: renamed(request, path, name, value), now }, source: "text", after, before, oneSided },
            ],
          };
        }),
      );
  });
}

/** For a question whose dict the run does not show, as in a filter's dotted path. */
function firstArgument(request: ChatRequest, holder: number): JsonPath | undefined {
  const path = holder & Taint.arguments ? argumentsPath(request) : propertiesPath(request);
  const dict = path && valueAt(request, path);
  const [name] = isJsonObject(dict) ? Object.keys(dict) : [];
  return path && name !== undefined ? [...path, name] : undefined;
}

/** A parameter that was required stays so. */
function renamed(request: ChatRequest, path: JsonPath, name: string, value: Json): ChatRequest {
  const changed = withValue(withValue(request, path, undefined), path.with(-1, name), value);
  const listPath = [...path.slice(0, -2), "required"];
  const required = path[0] === "tools" ? valueAt(request, listPath) : undefined;
  if (!isJsonArray(required)) return changed;
  return withValue(
    changed,
    listPath,
    required.map((each) => (each === path.at(-1) ? name : each)),
  );
}
