import { fieldName, spanAt } from "../conversation/paths.ts";
import type { ChatRequest } from "../chat/request.ts";
import type { Span } from "../jinja/trace.ts";
import type { LoadedModel } from "../model/loaded-model.ts";
import { forgedTokens } from "../model/forged.ts";
import { positionAt } from "../jinja/position.ts";
import type { ExplainedPiece } from "./report.ts";
import { Renderer } from "../probe/renderer.ts";
import { trainedRanges } from "../probe/trained.ts";
import { turnsOf } from "../probe/turns.ts";
import { Prober } from "../probe/prober.ts";

/** A prompt cut into tokens, or without a tokenizer into spans, each with who wrote it. */
export async function explainPrompt(model: LoadedModel, request: ChatRequest, now?: Date): Promise<ExplainedPiece[]> {
  const trace = model.trace(request, { now });
  const { text, spans } = trace;
  const { source } = model.compiled(model.select(request)).jinja;
  const lines = new Map<number, number>();
  // A long message is one span of thousands of tokens.
  const fields = new Map<Span, string>();
  const author = (span: Span | undefined): Pick<ExplainedPiece, "line" | "field"> => {
    const start = span?.site.start ?? 0;
    const line = lines.get(start) ?? positionAt(source, start).line;
    lines.set(start, line);
    if (span?.origin.kind !== "input") return { line };
    const field = fields.get(span) ?? fieldName(span.origin.path);
    fields.set(span, field);
    return { line, field };
  };

  const { tokenizer } = model;
  if (!tokenizer) return spans.map((span) => ({ text: text.slice(span.start, span.end), ...author(span) }));
  const tokens = await model.tokensOf(text, request, { now });
  const forgeries = await forgedTokens(trace, tokens, { tokenizer, source });
  let covered = 0;
  return tokens.map(({ id, piece, control, start, end }, index) => {
    // Offsets overlap within a character and leave gaps after normalisation; the pieces must tile the text.
    const from = covered;
    covered = Math.max(from, end, tokens[index + 1]?.start ?? text.length);
    // A word's token often starts with a space that the template wrote.
    const edges = [spanAt(spans, start), spanAt(spans, Math.max(start, end - 1))];
    const forgery = control ? forgeries.find((each) => start <= each.start && each.end <= end) : undefined;
    const span = forgery?.span ?? edges.find((edge) => edge?.origin.kind === "input") ?? edges[0];
    return { text: text.slice(from, covered), id, piece, control, ...(forgery && { forged: true }), ...author(span) };
  });
}

/** As `explainPrompt`, with whether a trainer learns from each piece. */
export async function maskedPrompt(renderer: Renderer, request: ChatRequest, now: Date): Promise<ExplainedPiece[]> {
  const { model } = renderer;
  const ranges = trainedRanges(
    renderer.renderingOf(request, model.trace(request, { now })),
    turnsOf(new Prober(renderer)),
  );
  let end = 0;
  return (await explainPrompt(model, request, now)).map((piece) => {
    const start = end;
    end += piece.text.length;
    // The later bytes of a character are a piece with no text.
    return { ...piece, trained: ranges.some((range) => range.start < end && Math.min(start, end - 1) < range.end) };
  });
}
