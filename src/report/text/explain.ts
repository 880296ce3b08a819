import { widthOf } from "./screen.ts";
import type { ExplainedPiece } from "../../gate/report.ts";
import { quote } from "../../jinja/visible.ts";
import { oneLine } from "../wording.ts";
import { page, styleOf, type TextOptions } from "./style.ts";

const TEXT_WIDTH = 28;

/** A prompt as a table: each token beside its text, and who wrote it. */
export function formatExplained(pieces: readonly ExplainedPiece[], options: TextOptions): string {
  const style = styleOf(options);
  const hasIds = pieces.some(({ id }) => id !== undefined);
  const row = (index: string, id: string, text: string, rest: string, paint = style.reset): string => {
    const numbers = hasIds ? `${style.dim(index.padStart(5))} ${id.padStart(7)}  ` : "";
    return `${numbers}${paint(text)}${" ".repeat(Math.max(0, TEXT_WIDTH - widthOf(text)))} ${rest}`;
  };
  const rows = pieces.map(({ text, id, piece, control, line, field, trained }, index) => {
    const author = field === undefined ? style.dim(`template, line ${line}`) : style.green(oneLine(field));
    // A control token that a message wrote is the thing to notice.
    const kind = control ? (field === undefined ? style.magenta("control") : style.red("control")) : "       ";
    const paint = control ? style.magenta : field === undefined ? style.reset : style.green;
    const shown = quote(piece ?? text, Infinity);
    const mask = trained === undefined ? "" : trained ? style.yellow("trained  ") : "-        ";
    return row(String(index), String(id ?? ""), shown, mask + (hasIds ? `${kind}  ${author}` : author), paint);
  });
  const maskTitle = pieces.some(({ trained }) => trained !== undefined) ? "mask     " : "";
  return page([style.bold(row("token", "id", "text", `${maskTitle}${hasIds ? "kind     " : ""}written by`)), ...rows]);
}
