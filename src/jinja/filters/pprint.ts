// Python's `pprint.pformat`: keys in order, and whatever does not fit in a line spread over several.
import { ascend, descend } from "../budget.ts";
import { unsupported } from "../errors.ts";
import { countCodePoints } from "../text/code-points.ts";
import { splitLines } from "../text/split.ts";
import { concat, enclose, join, repeat, slice, spell, type Str } from "../text/str.ts";
import { SPACE } from "../text/whitespace.ts";
import { sortedBy } from "../values/compare.ts";
import { Dict } from "../values/dict.ts";
import { repr } from "../values/print.ts";
import { refuseBytes, Tuple } from "../values/sequences.ts";
import { isList, Markup, numberOf, strOf, type Value } from "../values/value.ts";

const WIDTH = 80;
const WORD_START = new RegExp(`(?<=${SPACE})(?!${SPACE})|$`, "g");

/** A container's brackets, and its members, each with the text that goes before it. */
interface Container {
  readonly open: string;
  readonly close: string;
  readonly members: readonly (readonly [label: Str, value: Value])[];
}

function containerOf(value: Value): Container | undefined {
  if (isList(value)) return { open: "[", close: "]", members: value.map((item) => ["", item]) };
  if (value instanceof Tuple && value.constructor === Tuple) {
    return { open: "(", close: value.size() === 1 ? ",)" : ")", members: value.items.map((item) => ["", item]) };
  }
  if (!(value instanceof Dict)) return undefined;
  const comparable = [strOf, numberOf].some((kind) => value.keys.every((key) => kind(key) !== undefined));
  if (!comparable && value.size() > 1) unsupported('"pprint" on keys of several types');
  const entries = sortedBy(value.entries(), ([key]) => key);
  return { open: "{", close: "}", members: entries.map(([key, item]) => [concat(oneLine(key), ": "), item]) };
}

function oneLine(value: Value): Str {
  const container = containerOf(value);
  if (!container) return repr(value);
  descend();
  const members = container.members.map(([label, item]) => concat(label, oneLine(item)));
  return ascend(enclose(container.open, join(members, ", "), container.close));
}

const newline = (column: number): Str => concat("\n", repeat(" ", column));

/** Literals that each fit in `room`, with `reserved` left after the last. */
function literals(str: Str, room: number, reserved: number): Str[] {
  return splitLines(str, true).flatMap((line, index, lines) => {
    const text = spell(line);
    const fits = (start: number, end: number) =>
      countCodePoints(repr(text.slice(start, end))) <=
      room - (end === text.length && index === lines.length - 1 ? reserved : 0);
    if (fits(0, text.length)) return [repr(line)];
    const parts: Str[] = [];
    let [start, end] = [0, 0];
    for (const { index: next } of text.matchAll(WORD_START)) {
      if (end > start && !fits(start, next)) parts.push(repr(slice(line, start, (start = end))));
      end = next;
    }
    return [...parts, repr(slice(line, start))];
  });
}

/** `reserved` is for the brackets and the comma that follow on the last line. */
export function pprint(value: Value, column = 0, reserved = 0): Str {
  const line = oneLine(value);
  if (countCodePoints(line) <= WIDTH - column - reserved) return line;
  refuseBytes('"pprint"', value);
  const str = value instanceof Markup ? undefined : strOf(value);
  if (str !== undefined) {
    const bracket = Number(column === 0);
    const parts = literals(str, WIDTH - column - bracket, reserved + bracket);
    if (parts.length <= 1) return line;
    const spread = join(parts, newline(column + bracket));
    return bracket ? enclose("(", spread, ")") : spread;
  }
  const container = containerOf(value);
  if (!container) return line;
  const { open, close, members } = container;
  const parts = members.map(([label, item], index) =>
    concat(
      label,
      pprint(item, column + 1 + countCodePoints(label), index === members.length - 1 ? reserved + close.length : 1),
    ),
  );
  return enclose(open, join(parts, concat(",", newline(column + 1))), close);
}
