import type { TemplateCopy } from "../model/model.ts";
import type { Range } from "../jinja/syntax/ast.ts";
import { normalizeNewlines, offsetAt, positionAt } from "../jinja/position.ts";

export interface Place {
  /** Absolute; the gate makes it relative. */
  readonly file: string;
  /** The label of the template that the lines refer to. */
  readonly template?: string;
  readonly line?: number;
  readonly column?: number;
  readonly endLine?: number;
  readonly endColumn?: number;
}

export function placeOf(copy: TemplateCopy, range: Range): Place {
  const source = normalizeNewlines(copy.text);
  const end = positionAt(source, range.end);
  const start = positionAt(source, range.start);
  return { file: copy.file, template: copy.label, ...start, endLine: end.line, endColumn: end.column };
}

/** In a template's text with LF newlines. */
export function rangeOfPlace(source: string, { line = 1, column = 1, endLine, endColumn }: Place): Range {
  const end = { line: endLine ?? line, column: endColumn ?? column };
  return { start: offsetAt(source, { line, column }), end: offsetAt(source, end) };
}
