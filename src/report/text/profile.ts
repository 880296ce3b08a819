import type { ModelReport } from "../../gate/report.ts";
import { oneLine } from "../wording.ts";
import type { Style } from "./style.ts";
import { fitted, widthOf } from "./screen.ts";
import { basename } from "node:path";

const COLUMNS_PER_TABLE = 4;

/** What most often decides whether a model fits an application. */
const MAIN_KEYS = [
  "system",
  "developer",
  "tool_calls",
  "parallel_calls",
  "text_parts",
  "null_content",
  "reasoning_switch",
  "reasoning_history",
  "prefill",
  "bos",
  "prefix_turns",
  "assistant_mask",
];
const KEYS_PER_ROW = 3;
const KEYS_PER_MODEL = 6;
const MOST_MODELS = 6;

export function profileLines(models: readonly ModelReport[], style: Style): string[] {
  const profiled = models.filter(({ profile }) => Object.keys(profile).length > 0);
  if (style.verbose) return wholeProfiles(profiled, models.length > 1, style);
  const [first] = profiled;
  const keys = MAIN_KEYS.filter((key) => profiled.some(({ profile }) => key in profile));
  if (!first || keys.length === 0 || profiled.length > MOST_MODELS) return [];
  const shown = models.length > 1 ? keys.slice(0, KEYS_PER_MODEL) : keys;
  const cell = ({ profile }: ModelReport, key: string): string => fitted(oneLine(profile[key] ?? "-"), WIDEST_VALUE);
  const rows =
    models.length > 1
      ? [
          ["", ...shown],
          ...profiled.map((model) => [
            fitted(oneLine(basename(model.name)), WIDEST_CELL),
            ...shown.map((key) => cell(model, key)),
          ]),
        ]
      : Array.from({ length: Math.ceil(shown.length / KEYS_PER_ROW) }, (_, row) =>
          shown.slice(row * KEYS_PER_ROW, (row + 1) * KEYS_PER_ROW).map((key) => `${key}: ${cell(first, key)}`),
        );
  const count = style.dim(`(${shown.length} of ${Object.keys(first.profile).length} facts)`);
  return [`${style.bold("Profile")} ${count}`, ...table(rows), ""];
}

/** One model's profile as a table, or several as a matrix with numbered columns. */
function wholeProfiles(profiled: readonly ModelReport[], isMatrix: boolean, style: Style): string[] {
  const keys = [...new Set(profiled.flatMap(({ profile }) => Object.keys(profile)))];
  const lines = profiled.length > 0 ? [style.bold("Profile")] : [];
  for (let start = 0; start < profiled.length; start += COLUMNS_PER_TABLE) {
    const columns = profiled.slice(start, start + COLUMNS_PER_TABLE);
    const numbers = columns.map((_, index) => `[${start + index + 1}]`);
    const rows = keys.map((key) => [key, ...columns.map(({ profile }) => oneLine(profile[key] ?? "-"))]);
    const legend = columns.map(({ name }, index) => `  ${numbers[index]} ${oneLine(name)}`);
    lines.push(...(isMatrix ? [...legend, ...table([["", ...numbers], ...rows])] : table(rows)), "");
  }
  return lines;
}

const WIDEST_CELL = 36;
const WIDEST_VALUE = 18;

function table(rows: readonly (readonly string[])[]): string[] {
  const widestIn = (column: number): number =>
    Math.max(...rows.map((row) => widthOf(row[column] ?? "")).filter((width) => width <= WIDEST_CELL));
  const widths = (rows[0] ?? []).map((_, column) => widestIn(column));
  const padded = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
  return rows.map((row) => `  ${row.map(padded).join("  ")}`.trimEnd());
}
