// Moves that no decision suggested. They catch a trigger whose route through the template the data flow missed.
import { textOf } from "../jinja/inspect.ts";
import { walk } from "../jinja/syntax/walk.ts";
import { quote } from "../jinja/visible.ts";
import { clockMove, LATE } from "./clock-leads.ts";
import type { Move } from "./lead.ts";
import { countMove, lengthMove, withTurns } from "./number-leads.ts";
import type { Run, Runner } from "./runner.ts";
import { textMove } from "./text-leads.ts";
import { isDelimiter } from "./effect/words.ts";
import { lastUserText, LONGEST_TEXT } from "./texts.ts";
import { withoutMarkers } from "../conversation/markers.ts";

const LONG_CONVERSATION = { usual: 30, most: 260 };
const LONG_TEXT = 12_000;
const LONGEST_LITERAL = 60;
const MOST_LITERALS = 400;

export function* blindMoves(run: Run, { template, flow }: Runner): Iterable<Move> {
  const literals = new Set<string>();
  const numbers = new Set<number>();
  walk(template.jinja.body, (node) => {
    const constant = flow.constants.at(node) ?? null;
    const text = withoutMarkers(textOf(constant) ?? "").trim();
    if (text && text.length <= LONGEST_LITERAL && !isDelimiter(text) && literals.size < MOST_LITERALS)
      literals.add(text);
    if (typeof constant === "number") numbers.add(constant);
  });
  /** Twice the template's largest number, since it may count every other message. */
  const past = (usual: number, most: number): number =>
    [...numbers].reduce((size, number) => (2 * number < most ? Math.max(size, 2 * number + 2) : size), usual);
  yield* countMove(run, withTurns(run.trial.request, past(LONG_CONVERSATION.usual, LONG_CONVERSATION.most)));
  if (flow.graph.inputs.has("strftime_now")) yield* clockMove(run, LATE);
  const field = lastUserText(run.fields);
  if (!field) return;
  const all = [...literals].join(" ");
  yield textMove(run, field, `${field.text} ${all}`, `contains the template's own strings, ${quote(all, 40)}`, [
    ...literals,
  ]);
  yield lengthMove(run, field, past(LONG_TEXT, LONGEST_TEXT));
}
