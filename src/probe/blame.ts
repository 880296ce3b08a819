// Finds the place in a template that is to blame for a part of a prompt.
import { attempt, unlessRefused } from "../chat/attempt.ts";
import { spanAt } from "../conversation/paths.ts";
import type { LoadedModel } from "../model/loaded-model.ts";
import type { TemplateCopy } from "../model/model.ts";
import { clockOf } from "../conversation/clock.ts";
import { placeOf, type Place } from "./place.ts";
import type { Case } from "../conversation/case.ts";
import type { Range } from "../jinja/syntax/ast.ts";
import { Rendering } from "./rendering.ts";
import { Prober, type Probe } from "./prober.ts";

export interface TemplateSite {
  readonly copy: TemplateCopy;
  readonly range: Range;
}
export type Site = TemplateSite | { readonly file: string };

export const placeOfSite = (site: Site): Place => ("copy" in site ? placeOf(site.copy, site.range) : site);

/** A traced prompt, and the template that wrote it. */
type Traced = Pick<Rendering, "copy" | "trace">;
export type Conversation = Pick<Case, "request" | "now">;

/** For what is missing from a prompt: where the template names one of `words`, or else its loop over the messages. */
export function mentionOf({ copy, source }: Rendering, ...words: readonly string[]): Site {
  return { copy, range: source.placeFor(...words) };
}

/** Where a refused request failed. */
export function failureOf({ request, result }: Probe, prober: Prober, ...words: readonly string[]): Site {
  const copy = prober.renderer.selected(request);
  const source = copy && prober.renderer.sources.get(copy);
  if (!source) return { file: prober.renderer.model.files.path };
  return {
    copy,
    range: "refusal" in result && "range" in result.refusal ? result.refusal.range : source.placeFor(...words),
  };
}

/** The statement that printed the character at `offset`. */
export function printedAt({ copy, trace }: Traced, offset: number): TemplateSite {
  return { copy, range: spanAt(trace.spans, offset)?.site ?? { start: 0, end: 0 } };
}

/** The expression that made the character at `offset`, which a helper macro may have printed for it. */
export function madeAt(traced: Traced, offset: number): TemplateSite {
  const origin = spanAt(traced.trace.spans, offset)?.origin;
  return origin && "range" in origin ? { copy: traced.copy, range: origin.range } : printedAt(traced, offset);
}

/** Where the template prints the character at `offset` of a conversation's prompt, or where it refuses. */
export function blamed(
  model: LoadedModel,
  conversation: Conversation,
  offset: number,
  blame = printedAt,
): Place | undefined {
  const copy = unlessRefused(() => model.select(conversation.request));
  if (!copy) return undefined;
  const traced = attempt(() => model.trace(conversation.request, { now: clockOf(conversation) }));
  if ("refusal" in traced) return "range" in traced.refusal ? placeOf(copy, traced.refusal.range) : undefined;
  return traced.value.text === "" ? undefined : placeOfSite(blame({ copy, trace: traced.value }, offset));
}

/** The template's code at a site, which stays the same when lines move. */
export const codeOf = ({ source }: Rendering, { range }: TemplateSite): string =>
  source.text.slice(range.start, range.end);
