// Moves that no decision suggested. They catch a trigger whose route through the template the data flow missed.
import { textOf } from "../../../jinja/inspect.ts";
import { walk } from "../../../jinja/syntax/walk.ts";
import { quote } from "../../../jinja/visible.ts";
import { isDelimiter } from "../effect/markers.ts";
import { clockMove, LATE } from "./clock-leads.ts";
import type { Move } from "./lead.ts";
import { countMove, lengthMove, withTurns } from "./number-leads.ts";
import type { Run, Runner } from "./runner.ts";
import { restyled, textMove } from "./text-leads.ts";

const LONG_CONVERSATION = 40;
const LONG_TEXT = 12_000;
const LONGEST_LITERAL = 60;
const MOST_LITERALS = 400;

export function* blindMoves(run: Run, { template, flow }: Runner): Iterable<Move> {
  yield* countMove(run, withTurns(run.probe.request, LONG_CONVERSATION));
  if (flow.inputs.has("strftime_now")) yield* clockMove(run, LATE);
  const field = [...run.fields.values()].findLast(({ kind, role }) => kind === "text" && role === "user");
  if (!field) return;
  const literals = new Set<string>();
  walk(template.jinja.body, (node) => {
    const text = textOf(flow.constantOf(node) ?? null)?.trim();
    if (text && text.length <= LONGEST_LITERAL && !isDelimiter(text) && literals.size < MOST_LITERALS)
      literals.add(text);
  });
  const all = [...literals].join(" ");
  yield textMove(run, field, `${field.text} ${all}`, `contains the template's own strings, ${quote(all, 40)}`, [
    ...literals,
  ]);
  yield lengthMove(run, field, LONG_TEXT);
  yield* restyled(field, run);
}
