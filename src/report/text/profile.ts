import stringWidth from "string-width";
import type { ModelReport } from "../../gate/report.ts";
import { oneLine } from "../wording.ts";
import type { Style } from "./style.ts";

const COLUMNS_PER_TABLE = 4;

/** One model's profile as a table, or several as a matrix with numbered columns. */
export function profileLines(models: readonly ModelReport[], style: Style): string[] {
  const profiled = models.filter(({ profile }) => Object.keys(profile).length > 0);
  const keys = [...new Set(profiled.flatMap(({ profile }) => Object.keys(profile)))];
  const lines = profiled.length > 0 ? [style.bold("Profile")] : [];
  for (let start = 0; start < profiled.length; start += COLUMNS_PER_TABLE) {
    const columns = profiled.slice(start, start + COLUMNS_PER_TABLE);
    const numbers = columns.map((_, index) => `[${start + index + 1}]`);
    const rows = keys.map((key) => [key, ...columns.map(({ profile }) => oneLine(profile[key] ?? "-"))]);
    const legend = columns.map(({ name }, index) => `  ${numbers[index]} ${oneLine(name)}`);
    lines.push(...(models.length > 1 ? [...legend, ...table([["", ...numbers], ...rows])] : table(rows)), "");
  }
  return lines;
}

const WIDEST_CELL = 28;

function table(rows: readonly (readonly string[])[]): string[] {
  const widthOf = (column: number): number =>
    Math.max(...rows.map((row) => stringWidth(row[column] ?? "")).filter((width) => width <= WIDEST_CELL));
  const widths = (rows[0] ?? []).map((_, column) => widthOf(column));
  const padded = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - stringWidth(cell)));
  return rows.map((row) => `  ${row.map(padded).join("  ")}`.trimEnd());
}
