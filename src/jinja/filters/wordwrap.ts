import { COST, spend } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import { countCodePoints, offsetOf } from "../text/code-points.ts";
import { splitLines } from "../text/split.ts";
import { join, plain, slice, spell, type Str } from "../text/str.ts";
import { skipSpace } from "../text/whitespace.ts";
import { takes } from "../values/functions.ts";
import { expectInt, expectStr, isTruthy, Markup } from "../values/value.ts";

const LETTER = String.raw`[\p{L}\p{Nl}\p{No}_]`;
const WORD = String.raw`[\p{L}\p{N}_]`;
const BEFORE_DASH = String.raw`[\p{L}\p{N}_!"'&.,?]`;

/** Where Python's `textwrap` may end a line: around spaces, after the hyphen of a compound, and around a dash. */
const AT_SPACES = /(?<=[\t ])(?![\t ])|(?<![\t ])(?=[\t ])/u;
const AT_HYPHENS_TOO = new RegExp(
  [
    AT_SPACES.source,
    `(?<=${LETTER}-?${LETTER}-)(?=${LETTER}-?${LETTER})`,
    `(?<=${BEFORE_DASH})(?=--+${WORD})`,
    `(?=${WORD})(?<=${BEFORE_DASH}--+)`,
  ].join("|"),
  "u",
);

interface Style {
  readonly width: number;
  readonly splitsWords: boolean;
  readonly prefersHyphens: boolean;
  readonly breaks: RegExp;
}

const isBlank = (chunk: string | undefined): boolean => chunk !== undefined && skipSpace(chunk) === chunk.length;

/** As much of a word that is longer than any line as fits in `room`. */
function headOf(word: string, room: number, { prefersHyphens }: Style): string {
  const head = word.slice(0, offsetOf(word, room));
  const hyphen = prefersHyphens ? head.lastIndexOf("-") : -1;
  return hyphen > 0 && /[^-]/.test(head.slice(0, hyphen)) ? head.slice(0, hyphen + 1) : head;
}

/** Takes one line's chunks off `pending`, whose next chunk is its last. */
function takeLine(pending: string[], style: Style): string[] {
  const line: string[] = [];
  let room = style.width;
  for (let chunk = pending.pop(); chunk !== undefined; chunk = pending.pop()) {
    const length = countCodePoints(chunk);
    if (length <= room) {
      line.push(chunk);
      room -= length;
      continue;
    }
    if (length > style.width && style.splitsWords) {
      const head = headOf(chunk, room, style);
      line.push(head);
      pending.push(chunk.slice(head.length));
    } else (line.length === 0 ? line : pending).push(chunk);
    break;
  }
  return line;
}

function wrap(paragraph: Str, style: Style): Str[] {
  if (style.width <= 0) fail("value", "the width must be above zero");
  spend(plain(paragraph).length * COST.object);
  const pending = spell(paragraph).split(style.breaks).reverse();
  const lines: Str[] = [];
  for (let offset = 0; pending.length > 0;) {
    spend(COST.structure);
    if (lines.length > 0 && isBlank(pending.at(-1))) offset += pending.pop()?.length ?? 0;
    const start = offset;
    const chunks = takeLine(pending, style);
    offset += chunks.join("").length;
    const dropped = isBlank(chunks.at(-1)) ? (chunks.pop()?.length ?? 0) : 0;
    if (chunks.length > 0) lines.push(slice(paragraph, start, offset - dropped));
  }
  return lines;
}

export const wordwrap = takes(
  "width? break_long_words? wrapstring? break_on_hyphens?",
  (value, width = 79, longWords = true, newline = null, hyphens = true) => {
    if (newline instanceof Markup) unsupported("wrapping with markup");
    const separator = expectStr(newline ?? "\n");
    const style = (): Style => ({
      width: expectInt(width),
      splitsWords: isTruthy(longWords),
      prefersHyphens: isTruthy(hyphens),
      breaks: hyphens === true ? AT_HYPHENS_TOO : AT_SPACES,
    });
    const paragraphs = splitLines(expectStr(value)).map((paragraph) => join(wrap(paragraph, style()), separator));
    return join(paragraphs, separator);
  },
);
