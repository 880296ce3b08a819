import { positionAt } from "./position.ts";
import type { Range } from "./syntax/ast.ts";
import { visible } from "./visible.ts";
import { columnsOf } from "./width.ts";

const BEFORE = 50;
const MARKED = 60;
const AFTER = 30;

const shown = (text: string): string => visible(text.replaceAll("\t", "  "));

function head(text: string, length: number): string {
  const characters = Array.from(text.slice(0, 2 * length + 2));
  return characters.slice(0, length).join("") + (characters.length > length ? "…" : "");
}

function tail(text: string, length: number): string {
  const characters = Array.from(text.slice(-2 * length - 2));
  return (characters.length > length ? "…" : "") + characters.slice(-length).join("");
}

/** The first line of `range`, clipped around it and underlined. Safe for a terminal. */
export function sourceFrame(source: string, range: Range): string {
  const start = Math.min(range.start, source.length);
  const lineStart = start === 0 ? 0 : source.lastIndexOf("\n", start - 1) + 1;
  const newline = source.indexOf("\n", start);
  const lineEnd = newline === -1 ? source.length : newline;
  const end = Math.max(start, Math.min(range.end, lineEnd));

  const before = shown(tail(source.slice(lineStart, start), BEFORE));
  const marked = shown(head(source.slice(start, end), MARKED));
  const after = end - start > MARKED ? "" : shown(head(source.slice(end, lineEnd), AFTER));
  const number = String(positionAt(source, start).line);
  const underline = " ".repeat(columnsOf(before)) + "^".repeat(Math.max(1, columnsOf(marked)));
  return `${number} | ${before}${marked}${after}\n${" ".repeat(number.length)} | ${underline}`;
}
