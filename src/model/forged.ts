import { isRequestText, spanAt } from "../conversation/paths.ts";
import type { Range } from "../jinja/syntax/ast.ts";
import type { Span, Trace } from "../jinja/trace.ts";
import type { AddedToken, Token, Tokenizer } from "./tokenizer/tokenizer.ts";

/** A control token that the conversation's own text put into the prompt. */
export interface ForgedToken extends Range {
  readonly id: number;
  readonly content: string;
  /** The first piece of the conversation that it holds. */
  readonly span: Span;
}

const BRACKETED = /^(<.+>|\[.+\])$/s;

/** `tokens` are those of the trace's text, and `source` is the template's. */
export async function forgedTokens(
  { text, spans }: Trace,
  tokens: readonly Token[],
  { tokenizer, source }: { readonly tokenizer: Pick<Tokenizer, "vocabulary">; readonly source: string },
): Promise<ForgedToken[]> {
  const forged: ForgedToken[] = [];
  for (const token of tokens.filter(({ control }) => control)) {
    // A token may swallow the spaces beside it, which does not make it theirs.
    const covered = text.slice(token.start, token.end);
    const start = token.end - covered.trimStart().length;
    const end = token.start + covered.trimEnd().length;
    let span = spanAt(spans, start);
    while (span && span.end < end && !isTyped(span, text)) span = spanAt(spans, span.end);
    if (start < end && span && isTyped(span, text))
      forged.push({ id: token.id, content: token.piece, start, end, span });
  }
  if (forged.length === 0) return forged;
  const { addedTokens } = await tokenizer.vocabulary();
  const ids = new Set(forged.map(({ id }) => id));
  const markers = new Set(
    addedTokens.filter((added) => ids.has(added.id) && isForgeable(added, source)).map(({ id }) => id),
  );
  return forged.filter(({ id }) => markers.has(id));
}

/** A role or a part's type, which templates build their own markers from, is not typed text while it is one word. */
function isTyped({ origin, start, end }: Span, text: string): boolean {
  if (origin.kind !== "input" || !isRequestText(origin)) return false;
  const [list, , ...field] = origin.path.map((step) => (typeof step === "number" ? "*" : step));
  const structural = list === "messages" && ["role", "content.*.type"].includes(field.join("."));
  return !(structural && /^[\w-]+$/.test(text.slice(start, end)));
}

/** Vocabularies also add ordinary text as tokens: words, runs of spaces, HTML tags. Those are not markers. */
export function isForgeable({ content, special, appended }: AddedToken, source: string): boolean {
  return special || (BRACKETED.test(content.trim()) && (appended || source.includes(content)));
}
