import picocolors from "picocolors";
import { visible } from "../../jinja/visible.ts";
import { clipped, withoutCommands } from "../wording.ts";

export type Colors = ReturnType<typeof picocolors.createColors>;

export interface TextOptions {
  readonly color?: boolean | undefined;
  /** Shows every finding in full. */
  readonly verbose?: boolean | undefined;
}

export interface Style extends Colors {
  readonly verbose: boolean;
}

export function styleOf({ color = false, verbose = false }: TextOptions): Style {
  return { ...picocolors.createColors(color), verbose };
}

export function indented(lines: readonly string[], width = 2): string[] {
  return lines.map((line) => line && " ".repeat(width) + line);
}

/** Joins lines so that no CI runner takes one for a command. */
export function page(lines: readonly string[]): string {
  const text = lines.join("\n").replaceAll(/\n{3,}/g, "\n\n");
  return `${withoutCommands(text).trimEnd()}\n`;
}

const LONGEST_DIFF_LINE = 300;
const DIFF_LINES = 40;

export function diffLines(diff: string, style: Style): string[] {
  const all = diff.split("\n");
  const shown = (style.verbose ? all : all.slice(0, DIFF_LINES).map((line) => clipped(line, LONGEST_DIFF_LINE))).map(
    (line) => {
      const paint = { "+": style.green, "-": style.red, "@": style.dim }[line[0] ?? ""];
      // A space at the end of a line is often the whole change.
      const text = visible(line);
      return paint ? paint(text.replace(/(?<! ) +$/, (spaces) => "·".repeat(spaces.length))) : text;
    },
  );
  const cut = all.length > DIFF_LINES || all.some((line) => line.length > LONGEST_DIFF_LINE);
  return cut && !style.verbose ? [...shown, style.dim("(shortened; --verbose shows the whole diff)")] : shown;
}

/** Such as "a, b and 4 more". */
export function listed(names: readonly string[], limit: number): string {
  return names.length > limit
    ? `${names.slice(0, limit).join(", ")} and ${names.length - limit} more`
    : names.join(", ");
}
