// Measures and cuts text for a terminal.
import { stripVTControlCharacters } from "node:util";
import { columnsOf } from "../../jinja/width.ts";

/** Reports are laid out for this width, whatever the terminal's, so that a log reads the same everywhere. */
export const COLUMNS = 120;

/** The most rows of a report without `--verbose`. */
export const ROWS = { add: 30, check: 30, record: 30, scan: 40 } as const;

export const widthOf = (coloured: string): number => columnsOf(stripVTControlCharacters(coloured));

/** How many rows the lines take once a terminal has wrapped them. */
export function rowsOf(lines: readonly string[]): number {
  return lines.reduce((rows, line) => rows + Math.max(1, Math.ceil(widthOf(line) / COLUMNS)), 0);
}

/** Printable text with no colour, in at most `width` columns. */
export function fitted(text: string, width: number): string {
  const characters = Array.from(text.slice(0, 4 * width));
  const widths = characters.map((character) => (/\p{M}/u.test(character) ? 0 : columnsOf(character)));
  if (text.length <= 4 * width && widths.reduce((sum, each) => sum + each, 0) <= width) return text;
  let used = 0;
  return `${characters.filter((_, index) => (used += widths[index] ?? 0) < width).join("")}…`;
}
