// Edits of a template's source that leave the whitespace around them printing as it did.
import type { Node, Range, Statement } from "../jinja/syntax/ast.ts";

export interface Edit extends Range {
  readonly text: string;
}

export const replacing = ({ start, end }: Range, text: string): Edit => ({ start, end, text });

/** Edits must not overlap. */
export function applied(source: string, edits: readonly Edit[]): string {
  return edits
    .toSorted((a, b) => a.start - b.start)
    .reduceRight((text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end), source);
}

/** A Jinja string that every engine reads alike. */
export function literal(text: string): string {
  const escapes: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
  return `'${text.replaceAll(/[\\'\n\r\t]/g, (character) => escapes[character] ?? `\\${character}`)}'`;
}

export const nested = (lines: readonly string[]): string[] => lines.map((line) => `    ${line}`);

export const when = (test: string, ...lines: string[]): string[] => [
  `{%- if ${test} %}`,
  ...nested(lines),
  "{%- endif %}",
];

export function lineBreakAt(source: string, offset: number): string {
  const line = source.slice(source.lastIndexOf("\n", offset - 1) + 1, offset);
  return `\n${/^[ \t]*/.exec(line)?.[0] ?? ""}`;
}

const trimmingAfter = (code: string): string => code.replace(/ ([%}#]\})$/, " -$1");

/** Each of `lines` is a tag that opens with a dash. */
export function before(source: string, statement: Statement, lines: readonly string[]): Edit {
  const { start } = statement;
  const lineBreak = lineBreakAt(source, start);
  const code = lines.join(lineBreak);
  const at = { start, end: start };
  // Jinja drops the one line feed that follows a block tag.
  if (statement.type === "Text") return replacing(at, `${code}\n`);
  const opened = followsText(source, statement) ? code.replace(/^(\{.)-/, "$1") : code;
  return replacing(at, (source[start + 2] === "-" ? opened : trimmingAfter(opened)) + lineBreak);
}

/** Whitespace before a tag with no dash may be printed, so what takes its place must have none. */
const followsText = (source: string, { start }: Range): boolean =>
  source[start + 2] !== "-" && /\s/.test(source[start - 1] ?? "");

/** For the last statement of a block, after which nothing is printed. */
export function afterLast(source: string, statement: Statement, lines: readonly string[]): Edit {
  const lineBreak = lineBreakAt(source, statement.start);
  const code = trimmingAfter(lines.join(lineBreak));
  const at = { start: statement.end, end: statement.end };
  return replacing(at, statement.type === "Text" ? code.replace(/^(\{.)-/, "$1") : lineBreak + code);
}

/** With the lines that it has to itself. */
export function removing(source: string, { start, end }: Range): Edit {
  const indent = /(?<=^|\n)[ \t]*$/.exec(source.slice(Math.max(0, start - 200), start))?.[0];
  const isAlone = indent !== undefined && source[end] === "\n";
  return isAlone ? { start: start - indent.length, end: end + 1, text: "" } : { start, end, text: "" };
}

/** Tags that open with a dash, at the very end, where Jinja drops one line feed. */
export function appending(source: string, lines: readonly string[]): Edit {
  const end = source.replace(/\n$/, "").length;
  const code = lines.join("\n");
  const text = /\s/.test(source[end - 1] ?? "") ? code.replace(/^(\{.)-/, "$1") : `\n${code}`;
  return { start: end, end, text };
}

/** The last step of a path: `b` of `a.b` and of `a['b']`. */
export function keyOf(node: Node): string | undefined {
  if (node.type === "Name" || node.type === "Attribute") return node.name;
  const key = node.type === "Item" && node.key.type === "Constant" ? node.key.value : undefined;
  return typeof key === "string" ? key : undefined;
}
