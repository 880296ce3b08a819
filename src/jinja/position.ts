export interface Position {
  /** From 1. */
  readonly line: number;
  /** From 1, in code points. */
  readonly column: number;
}

export function positionAt(source: string, offset: number): Position {
  let line = 1;
  let lineStart = 0;
  for (let next = source.indexOf("\n"); next !== -1 && next < offset; next = source.indexOf("\n", next + 1)) {
    line++;
    lineStart = next + 1;
  }
  return { line, column: Array.from(source.slice(lineStart, offset)).length + 1 };
}

export function normalizeNewlines(text: string): string {
  return text.replaceAll(/\r\n?/g, "\n");
}

export function offsetAt(source: string, { line, column }: Position): number {
  const lines = source.split("\n", line);
  const before = Array.from(lines.pop() ?? "").slice(0, column - 1);
  return [...lines, before.join("")].join("\n").length;
}
