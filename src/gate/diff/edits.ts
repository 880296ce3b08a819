import { diffArrays } from "diff";
import { attempt } from "../../chat/attempt.ts";
import { normalizeNewlines, positionAt } from "../../jinja/position.ts";
import { tokenize, type Token } from "../../jinja/syntax/lexer.ts";
import { decodeString } from "../../jinja/syntax/string-literal.ts";
import type { TemplateCopy } from "../../model/model.ts";
import type { Change } from "../diff-report.ts";
import { mapChange } from "./change.ts";

const MOST_EDITS = 2000;

/** A token that only one side has. A string's `text` is its value. */
export interface EditedToken extends Token {
  readonly side: keyof Change<unknown>;
  /** Its line in the new template or, if it was removed, the line where it would be. */
  readonly line: number;
}

/** Without comments, layout or the choice of quotes: templates with the same code render every request alike. */
function codeOf(source: string): Token[] {
  const code: Token[] = [];
  for (const token of tokenize(source)) {
    const last = code.at(-1);
    if (token.type === "text" && last?.type === "text") code.splice(-1, 1, { ...last, text: last.text + token.text });
    else code.push(token.type === "string" ? { ...token, text: decodeString(token.text.slice(1, -1), token) } : token);
  }
  return code;
}

/** Undefined if a side cannot be read as Jinja. */
export function editedTokens(copies: Change<TemplateCopy>): EditedToken[] | undefined {
  const sources = mapChange(copies, ({ text }) => normalizeNewlines(text));
  const lexed = attempt(() => mapChange(sources, codeOf));
  if ("refusal" in lexed) return undefined;
  const { old: before, new: after } = lexed.value;
  const comparator = (a: Token, b: Token): boolean => a.type === b.type && a.text === b.text;
  const parts = diffArrays(before, after, { comparator, maxEditLength: MOST_EDITS }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  let next = 0;
  return parts.flatMap(({ value, added, removed }) => {
    const gap = after[next]?.start ?? sources.new.length;
    if (!removed) next += value.length;
    return (added || removed ? value : []).map((token): EditedToken => {
      const { line } = positionAt(sources.new, added ? token.start : gap);
      return { ...token, side: added ? "new" : "old", line };
    });
  });
}
