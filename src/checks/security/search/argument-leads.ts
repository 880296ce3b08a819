import { quote } from "../../../jinja/visible.ts";
import type { Decision } from "../decisions.ts";
import { stringsIn } from "../values.ts";
import { valueAt, withValue } from "./fields.ts";
import { argumentPath } from "./origins.ts";
import type { Lead } from "./lead.ts";
import type { Run } from "./runner.ts";

const MOST_SIGHTINGS = 8;
const MOST_NAMES = 4;

/** Renames an argument to the one that the decision asks for. A new one would bring its own markup with it. */
export function argumentLeads(decision: Decision, run: Run): Lead[] {
  const { node, form } = decision;
  if (form !== "member" && form !== "match") return [];
  const { request, now } = run.probe;
  return (run.sightings.get(decision) ?? []).slice(0, MOST_SIGHTINGS).flatMap(({ operands }) => {
    const holder = operands.find(argumentPath);
    const path = argumentPath(holder);
    if (!path) return [];
    const others = operands.filter((operand) => operand !== holder && !argumentPath(operand));
    const names = node.type === "Attribute" ? [node.name] : others.flatMap(stringsIn).slice(0, MOST_NAMES);
    const given = valueAt(request, path);
    const values = typeof given === "string" && form === "member" ? [given, 7] : [given];
    return names
      .filter((name) => valueAt(request, path.with(-1, name)) === undefined)
      .flatMap((name) =>
        values.map((value): Lead => {
          const renamed = withValue(withValue(request, path, undefined), path.with(-1, name), value);
          const [after, before] = [`a tool has an argument ${quote(name)}`, `no tool has an argument ${quote(name)}`];
          return {
            key: `${name} ${typeof value}`,
            moves: () => [{ probe: { request: renamed, now }, source: "text", after, before }],
          };
        }),
      );
  });
}
