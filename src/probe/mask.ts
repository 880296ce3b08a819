import type { Range } from "../jinja/syntax/ast.ts";
import { markersOf } from "../conversation/markers.ts";
import type { Field } from "../conversation/fields.ts";
import type { Rendering } from "./rendering.ts";
import type { Turns } from "./turns.ts";

export interface MaskFlaw {
  readonly kind: "none" | "other-messages" | "partial" | "no-stop" | "with-header";
  /** Where in the prompt it shows. */
  readonly offset: number;
  readonly field?: Field;
}

/** Generation blocks are counted in code points, and everything else in UTF-16. */
function maskedRanges({ text, trace }: Rendering): Range[] {
  const offsets = [0];
  for (const character of text) offsets.push((offsets.at(-1) ?? 0) + character.length);
  const at = (codePoint: number): number => offsets[codePoint] ?? text.length;
  return trace.generations.map(({ start, end }) => ({ start: at(start), end: at(end) }));
}

/** The worst way in which a mask differs from "every reply and its stop token, and nothing else". */
export function maskFlaw(rendering: Rendering, turns: Turns | undefined): MaskFlaw | undefined {
  const { messages } = rendering.request;
  const isReply = ({ message }: Field): boolean => messages[message ?? -1]?.["role"] === "assistant";
  const printed = rendering.fields.flatMap((field) => {
    const range = rendering.rangeOf(field);
    return range ? [{ field, ...range }] : [];
  });
  const replies = printed.filter(({ field }) => isReply(field));
  if (replies[0] === undefined) return undefined;
  if (rendering.trace.generations.length === 0) return { kind: "none", offset: replies[0].start };

  const masked = maskedRanges(rendering);
  const covers = (offset: number): boolean => masked.some(({ start, end }) => start <= offset && offset < end);
  const foreign = printed.find(({ field, start, end }) => !isReply(field) && (covers(start) || covers(end - 1)));
  if (foreign) return { kind: "other-messages", offset: foreign.start, field: foreign.field };
  const missed = replies.find(({ start, end }) => !covers(start) || !covers(end - 1));
  if (missed) return { kind: "partial", offset: missed.start, field: missed.field };

  for (const index of new Set(replies.map(({ field }) => field.message ?? 0))) {
    const after = rendering.between(index, index + 1 < messages.length ? index + 1 : undefined) ?? "";
    const stop = markersOf(turns?.beforeUser ?? "").find(
      (marker, position) => position === 0 && after.includes(marker),
    );
    const offset = (rendering.messageRange(index)?.end ?? 0) + after.indexOf(stop ?? "");
    if (stop !== undefined && !covers(offset)) return { kind: "no-stop", offset };

    const before = rendering.between(index - 1, index) ?? "";
    const sign = turns?.assistantSign === undefined ? -1 : before.indexOf(turns.assistantSign);
    const header = (rendering.messageRange(index - 1)?.end ?? 0) + sign;
    if (sign !== -1 && covers(header)) return { kind: "with-header", offset: header };
  }
  return undefined;
}
