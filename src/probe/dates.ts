import type { Rendering } from "./rendering.ts";

/** A date with a day. A month alone is usually a knowledge cut-off, which is rightly fixed. */
const DATE =
  /\b(?:19|20)\d\d[-/.年]\d\d?[-/.月]\d\d?|\b\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d\b|\b\d\d?\.? \p{L}{3,10}\.?,? (?:19|20)\d\d\b|\p{Lu}\p{L}{2,9}\.? \d\d?\p{Ll}{0,2},? (?:19|20)\d\d\b/gu;

/** A date that the template itself writes, in a prompt that does not use the clock. */
export function fixedDate(rendering: Rendering): { readonly text: string; readonly offset: number } | undefined {
  // The full pattern is slow to compile, and most prompts hold no year.
  if (!/(?:19|20)\d\d/.test(rendering.text)) return undefined;
  if (rendering.trace.spans.some(({ origin }) => origin.kind === "clock")) return undefined;
  return rendering.ownMatches(DATE).find(({ span }) => span.origin.kind === "template");
}
