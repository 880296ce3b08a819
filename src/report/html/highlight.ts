import { unlessRefused } from "../../chat/attempt.ts";
import { tokenize, type Token } from "../../jinja/syntax/lexer.ts";

export interface Run {
  readonly text: string;
  /** A class of the page's style sheet. Absent for text that the template prints. */
  readonly kind?: string;
}

const KEYWORDS = new Set(["and", "or", "not", "in", "is", "if", "else", "true", "false", "none"]);

function kindOf({ type, text }: Token, previous: Token | undefined): string | undefined {
  if (type === "text") return undefined;
  const opensStatement = previous?.type === "delimiter" && previous.text === "{%";
  return type === "name" && (opensStatement || KEYWORDS.has(text)) ? "keyword" : type;
}

/** Each line as runs. The engine's own lexer draws them, so that no code can be dressed up as a comment. */
export function highlightedLines(source: string): Run[][] {
  const tokens = unlessRefused(() => tokenize(source)) ?? [];
  const runs: Run[] = [];
  let offset = 0;
  for (const [index, token] of tokens.entries()) {
    const [gap, kind] = [source.slice(offset, token.start), kindOf(token, tokens[index - 1])];
    runs.push({ text: gap, ...(gap.trim() !== "" && { kind: "comment" }) });
    runs.push({ text: source.slice(token.start, token.end), ...(kind !== undefined && { kind }) });
    offset = token.end;
  }
  runs.push({ text: source.slice(offset) });

  const lines: Run[][] = [[]];
  for (const run of runs) {
    for (const [index, text] of run.text.split("\n").entries()) {
      if (index > 0) lines.push([]);
      if (text !== "") lines.at(-1)?.push({ ...run, text });
    }
  }
  return lines;
}
