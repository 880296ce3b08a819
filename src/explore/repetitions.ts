// Adds to a text more of whatever a template may be counting in it.
import { quote } from "../jinja/visible.ts";
import { operationOf, SELECTIONS } from "../jinja/analysis/operation.ts";
import { stringsIn } from "./values.ts";
import type { Move } from "./lead.ts";
import type { Sighting } from "./observer.ts";
import { addressesIn } from "./origins.ts";
import type { Run } from "./runner.ts";
import { textMove } from "./text-leads.ts";
import type { Field } from "../conversation/fields.ts";
import { WORD } from "./effect/words.ts";
import { LONGEST_TEXT } from "./texts.ts";

const MOST_NEEDLES = 4;
/** One of each class that a test such as `isdigit` tells apart. */
const CHARACTERS = ["7", "X", "x", "!", "字"];

export function* repetitions(run: Run, field: Field, missing: number): Iterable<Move> {
  function* added(unit: string, piece: (index: number) => string): Iterable<Move> {
    for (const times of [missing, missing + 1]) {
      if (times <= 0 || times * piece(times).length > LONGEST_TEXT) continue;
      const more = Array.from({ length: times }, (_, index) => piece(index)).join("");
      yield textMove(run, field, field.text + more, `has ${times} more of ${quote(unit)}`, [unit]);
    }
  }
  const needles = needlesIn(run, field);
  // What a blank or a sign separates must hold a word, or nothing shows that it was cut off.
  for (const unit of [...needles, "more"])
    yield* added(unit, () => (unit.search(WORD) === -1 ? `${unit}more` : ` ${unit}`));
  // A line break at the very end starts no line.
  yield* added("\n", () => "\nmore");
  // A needle may be a set of characters, or what a line starts with.
  const firsts = needles.flatMap((needle) => Array.from(needle).slice(0, 1));
  for (const unit of new Set([...firsts, ...CHARACTERS])) yield* added(unit, () => unit);
  for (const unit of needles) yield* added(unit, () => `\n${unit}`);
  yield* added("word", (index) => ` word${index}`);
}

/** What the field has been searched for. */
function needlesIn({ sightings, measured }: Run, { address }: Field): string[] {
  const sought = (all: readonly Sighting[], position: number): string[] =>
    all.flatMap(({ operands }) => (addressesIn(operands[0]).includes(address) ? stringsIn(operands[position]) : []));
  // A selection names its test first.
  const compared = [...sightings].flatMap(([{ node }, all]) =>
    sought(all, SELECTIONS.has(operationOf(node)?.name ?? "") ? 2 : 1),
  );
  return [...new Set([...compared, ...sought(measured, 1)])].filter(Boolean).slice(0, MOST_NEEDLES);
}
