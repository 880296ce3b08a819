// Makes the request's text the very name that a template looks for among keys or keywords made from it.
import { quote } from "../jinja/visible.ts";
import type { Decision } from "./decisions.ts";
import { Taint } from "./flow/taint.ts";
import type { Aim } from "./lead.ts";
import { keyNamesIn } from "./keys.ts";
import { addressesIn } from "./origins.ts";
import type { Run } from "./runner.ts";
import { sortOf } from "./texts.ts";
import { textMove } from "./text-leads.ts";

const MOST_SIGHTINGS = 8;
const MOST_NAMES = 16;

export function keyLeads(decision: Decision, run: Run): Aim[] {
  const { form, question } = decision;
  if (form !== "keys" && !(question && question.holder & Taint.keyed)) return [];
  const sightings = (run.sightings.get(decision) ?? []).slice(-MOST_SIGHTINGS);
  const names = question ? [question.name] : [...new Set(sightings.flatMap(keyNamesIn))].slice(0, MOST_NAMES);
  const seen = sightings
    .flatMap(({ operands }) => operands.flatMap(addressesIn))
    .flatMap((id) => run.fields.get(id) ?? []);
  // A name that has been through `**` no longer knows where it came from.
  const fields = seen.length > 0 ? seen : [...run.fields.values()];
  return [...new Map(fields.map((field) => [sortOf(field), field]))].flatMap(([sort, field]) =>
    names
      .filter((name) => name !== field.text)
      .map((name) => ({
        key: `${sort} ${name}`,
        moves: () => [
          textMove(run, field, name, `is ${quote(name)}`, [name]),
          textMove(run, field, `${name} ${field.text} ${name}`, `contains ${quote(name)}`, [name]),
        ],
      })),
  );
}
