// What `scan` does not ask of a mask, and one that we write must hold all the same.
import { markersOf, sharedStart } from "../conversation/markers.ts";
import { roleAt } from "../conversation/messages.ts";
import { contains } from "../explore/decisions.ts";
import type { Range } from "../jinja/syntax/ast.ts";
import { isTurnBreak, maskedRanges, maskFlaw } from "../probe/mask.ts";
import type { Prober } from "../probe/prober.ts";
import type { Rendering } from "../probe/rendering.ts";
import { turnsOf } from "../probe/turns.ts";
import { promptFor, sampleUpTo } from "./training-samples.ts";

/** It leaves out something that the model writes, or has an empty block elsewhere, for which transformers may mask a token. */
export function hasHole(rendering: Rendering, prober: Prober): boolean {
  const ranges = maskedRanges(rendering.trace);
  const covers = (offset: number): boolean => ranges.some(({ start, end }) => start <= offset && offset < end);
  // Straight after a marker it is between two tokens, which is safe unless that marker is the very first.
  const followsMarker = (offset: number): boolean => {
    const [, ...later] = markersOf(rendering.text.slice(0, offset));
    return later.length > 0 && rendering.text.endsWith(later.at(-1) ?? "", offset);
  };
  const isStray = ({ start, end }: Range): boolean =>
    start === end && !covers(start) && !covers(start - 1) && !followsMarker(start);
  if (ranges.length === 0) return false;
  if (ranges.some(isStray)) return true;
  return [...rendering.request.messages.keys()].some((index) => {
    const { start = 0, end = 0 } = writtenIn(rendering, index, prober) ?? {};
    const isBetweenTurns = (offset: number): boolean => {
      const next = Math.min(...ranges.map((range) => range.start).filter((each) => each > offset));
      return start < offset && next < end && isTurnBreak(rendering, index, { start: offset, end: next }, prober);
    };
    const edges = [start, ...ranges.map((range) => range.end)];
    return edges.some((offset) => start <= offset && offset < end && !covers(offset) && !isBetweenTurns(offset));
  });
}

/** The reply's own text starts with what its prompt supplies, such as `<think>`, which is rightly left out of the mask. */
export function repeatsPrompt(rendering: Rendering, prober: Prober): boolean {
  const { kind, field, offset = 0 } = maskFlaw(rendering, undefined) ?? {};
  const written = kind === "partial" ? writtenIn(rendering, field?.message ?? 0, prober) : undefined;
  return written !== undefined && offset < written.start;
}

/** From the end of a reply's prompt to the end of its sample or, where history is printed otherwise, its own text. */
function writtenIn(rendering: Rendering, index: number, prober: Prober): Range | undefined {
  const { request, text } = rendering;
  if (roleAt(request, index) !== "assistant") return undefined;
  const [own, next] = [index, index + 1].map((each) => rendering.messageRange(each));
  const sign = turnsOf(prober)?.assistantSign;
  if (index > 0 && roleAt(request, index - 1) !== "assistant") {
    const [prompt, sample] = [promptFor, sampleUpTo].map((stage) => prober.renderer.text(stage(request, index)));
    const lacksHeader = sign !== undefined && text.slice(prompt?.length, own?.start).includes(sign);
    if (prompt !== undefined && !lacksHeader && sample?.startsWith(prompt) && text.startsWith(sample))
      return { start: prompt.length, end: sample.trimEnd().length };
    // A reply that is printed without its prompt's header has nothing in it that the prompt supplies.
    const lead = rendering.between(index - 1, index);
    if (own && prompt !== undefined && sign !== undefined && lead?.includes(sign) === false) {
      const start = sharedStart(prompt, text).length;
      if (own.start - lead.length <= start && start <= own.start && prompt.includes(sign, start))
        return { start, end: own.end };
    }
  }
  return own && next && contains(own, next) ? undefined : own;
}
