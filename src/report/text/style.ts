import { visible } from "../../jinja/visible.ts";
import { counted, withoutCommands } from "../wording.ts";
import { COLUMNS, fitted } from "./screen.ts";
import picocolors from "picocolors";

export type Colors = ReturnType<typeof picocolors.createColors>;

export interface TextOptions {
  readonly color?: boolean | undefined;
  /** Shows every finding in full. */
  readonly verbose?: boolean | undefined;
  /** The `--as` and `--for` of this run, for a suggested command to repeat. */
  readonly choices?: readonly string[] | undefined;
}

export interface Style extends Colors {
  readonly verbose: boolean;
  /** Nothing that is shown is shortened. */
  readonly whole: boolean;
  readonly choices: readonly string[];
}

export function styleOf({ color = false, verbose = false, choices = [] }: TextOptions): Style {
  return { ...picocolors.createColors(color), verbose, whole: verbose, choices };
}

export function indented(lines: readonly string[], width = 2): string[] {
  return lines.map((line) => line && " ".repeat(width) + line);
}

/** Joins lines so that no CI runner takes one for a command. */
export function page(lines: readonly string[]): string {
  const text = lines.join("\n").replaceAll(/\n{3,}/g, "\n\n");
  return `${withoutCommands(text).trimEnd()}\n`;
}

const DIFF_LINES = { hunks: 40, changes: 6 };
const DIFF_WIDTH = { hunks: 300, changes: COLUMNS - 4 };

/** `changes` leaves out the header and the lines around, unless the style shows everything. */
export function diffLines(diff: string, style: Style, extent: keyof typeof DIFF_LINES = "hunks"): string[] {
  const lines = diff.split("\n").map(visible);
  const all = extent === "hunks" || style.whole ? lines : changedLines(lines);
  const shown = style.whole ? all : all.slice(0, DIFF_LINES[extent]).map((line) => fitted(line, DIFF_WIDTH[extent]));
  const painted = shown.map((line) => {
    const paint = { "+": style.green, "-": style.red, "@": style.dim }[line[0] ?? ""];
    // A space at the end of a line is often the whole change.
    return paint ? paint(line.replace(/(?<! ) +$/, (spaces) => "·".repeat(spaces.length))) : line;
  });
  const left = all.length - shown.length;
  return left > 0 ? [...painted, style.dim(`(and ${counted(left, "more line")})`)] : painted;
}

const LEAD_IN = 40;

/** Some templates are one line of thousands, so a line that replaces another starts near what differs. */
function changedLines(lines: readonly string[]): string[] {
  const changed = lines.slice(2).filter((line) => !/^[ @\\]/.test(line));
  const [before = "", after = ""] = changed;
  const isPair = changed.length === 2 && before.startsWith("-") && after.startsWith("+");
  const differs = isPair ? before.split("").findIndex((unit, index) => index > 0 && unit !== after[index]) : 0;
  const start = (differs === -1 ? before.length : differs) - LEAD_IN;
  return start > LEAD_IN ? changed.map((line) => `${line[0]}…${line.slice(start).toWellFormed()}`) : changed;
}

/** Such as "a, b and 4 more". */
export function listed(names: readonly string[], limit: number): string {
  return names.length > limit
    ? `${names.slice(0, limit).join(", ")} and ${names.length - limit} more`
    : names.join(", ");
}
