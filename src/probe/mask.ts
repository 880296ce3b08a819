import { isMarker, markersOf, sharedStart } from "../conversation/markers.ts";
import type { Field } from "../conversation/fields.ts";
import type { Rendering } from "./rendering.ts";
import { endingsOf, terminatorOf, type Turns } from "./turns.ts";
import type { Prober } from "./prober.ts";
import { SAMPLES } from "../conversation/samples.ts";
import { isTrained, roleAt } from "../conversation/messages.ts";
import type { Trace } from "../jinja/trace.ts";
import type { Range } from "../jinja/syntax/ast.ts";

export interface MaskFlaw {
  readonly kind: "none" | "other-messages" | "partial" | "no-stop" | "with-header";
  /** Where in the prompt it shows. */
  readonly offset: number;
  readonly field?: Field;
}

/** Generation blocks are counted in code points, and everything else in UTF-16. */
export function maskedRanges({ text, generations }: Trace): Range[] {
  if (!/[\ud800-\udbff]/.test(text)) return [...generations];
  const offsets = [0];
  for (const character of text) offsets.push((offsets.at(-1) ?? 0) + character.length);
  const at = (codePoint: number): number => offsets[codePoint] ?? text.length;
  return generations.map(({ start, end }) => ({ start: at(start), end: at(end) }));
}

function maskOf({ trace }: Rendering): (offset: number) => boolean {
  const masked = maskedRanges(trace);
  return (offset) => masked.some(({ start, end }) => start <= offset && offset < end);
}

/** Up to the next message's text. Of a run of results, that is the one that is printed first. */
function afterReply(rendering: Rendering, index: number): string {
  const { request } = rendering;
  let after = rendering.between(index, index + 1 < request.messages.length ? index + 1 : undefined) ?? "";
  for (let next = index + 2; roleAt(request, next - 1) === "tool" && roleAt(request, next) === "tool"; next++)
    after = after.slice(0, rendering.between(index, next)?.length);
  return after;
}

/** The worst way in which a mask differs from "every reply and its stop token, and nothing else". */
export function maskFlaw(rendering: Rendering, turns: Turns | undefined): MaskFlaw | undefined {
  const { messages } = rendering.request;
  const isReply = ({ message }: Field): boolean => messages[message ?? -1]?.["role"] === "assistant";
  const printed = rendering.fields.flatMap((field) => {
    const range = rendering.rangeOf(field);
    return range ? [{ field, ...range }] : [];
  });
  const replies = printed.filter(({ field }) => isTrained(messages[field.message ?? -1] ?? {}));
  if (replies[0] === undefined) return undefined;
  if (rendering.trace.generations.length === 0) return { kind: "none", offset: replies[0].start };

  const covers = maskOf(rendering);
  const foreign = printed.find(({ field, start, end }) => !isReply(field) && (covers(start) || covers(end - 1)));
  if (foreign) return { kind: "other-messages", offset: foreign.start, field: foreign.field };
  const missed = replies.find(({ start, end }) => !covers(start) || !covers(end - 1));
  if (missed) return { kind: "partial", offset: missed.start, field: missed.field };

  for (const index of new Set(replies.map(({ field }) => field.message ?? 0))) {
    const after = afterReply(rendering, index);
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

export interface EdgeFlaw {
  readonly kind: "with-prompt" | "late" | "hole" | "past-stop";
  readonly offset: number;
}

/** Each costs a render, and a template treats the replies of a long conversation alike. */
const MOST_REPLIES = 4;

/** Where a mask with no `maskFlaw` does not start as the generation prompt ends, has a hole, or goes on after the stop token. */
export function maskEdgeFlaw(rendering: Rendering, prober: Prober, turns: Turns | undefined): EdgeFlaw | undefined {
  const { renderer } = prober;
  const { request, text } = rendering;
  const covers = maskOf(rendering);
  const [stop] = markersOf(turns?.beforeUser ?? "");
  const replies = [...request.messages.keys()].filter(
    (index) => index > 0 && roleAt(request, index) === "assistant" && roleAt(request, index - 1) !== "assistant",
  );
  for (const index of replies.slice(-MOST_REPLIES)) {
    const reply = rendering.messageRange(index);
    const prompt =
      reply && renderer.text({ ...request, messages: request.messages.slice(0, index), add_generation_prompt: true });
    if (!reply || prompt === undefined) continue;
    if (text.startsWith(prompt) && prompt.length <= reply.start) {
      let offset = prompt.length;
      while (offset > 0 && covers(offset - 1)) offset--;
      if (offset < prompt.length) return { kind: "with-prompt", offset };
      // Where the prompt lacks the assistant's header, the fault is the prompt's.
      const header =
        turns?.assistantSign === undefined ? -1 : text.slice(offset, reply.start).indexOf(turns.assistantSign);
      if (!covers(offset) && header === -1) return { kind: "late", offset };
    }
    const hole = holeIn(rendering, index, stop, prober);
    if (hole !== undefined) return { kind: "hole", offset: hole };
    const after = roleAt(request, index + 1) === "user" ? (rendering.between(index, index + 1) ?? "") : "";
    const stopEnd = stop !== undefined && after.includes(stop) ? after.indexOf(stop) + stop.length : after.length;
    // Some formats end a reply with several markers, as a last reply shows.
    const last =
      after === ""
        ? ""
        : (renderer.render({ ...request, messages: request.messages.slice(0, index + 1), add_generation_prompt: false })
            ?.tail ?? "");
    const next = after.slice(Math.max(stopEnd, sharedStart(after, last).length)).trimStart();
    const offset = reply.end + after.length - next.length;
    if (next !== "" && covers(offset)) return { kind: "past-stop", offset };
  }
  return undefined;
}

/** Text between two blocks of one reply, unless the model has stopped before it or another message lies in it. */
function holeIn(rendering: Rendering, index: number, stop: string | undefined, prober: Prober): number | undefined {
  const { text, trace, fields } = rendering;
  const reply = rendering.messageRange(index);
  if (!reply) return undefined;
  const after = afterReply(rendering, index);
  const last = reply.end + (stop === undefined ? -1 : after.indexOf(stop));
  const others = fields.flatMap((field) => (field.message === index ? [] : (rendering.rangeOf(field) ?? [])));
  let covered = reply.start;
  for (const { start, end } of maskedRanges(trace).toSorted((a, b) => a.start - b.start)) {
    if (start > covered && start <= last) {
      const hasStopped = stop !== undefined && text.slice(reply.start, covered).trimEnd().endsWith(stop);
      const holdsOther = others.some((other) => other.start < start && covered < other.end);
      if (!hasStopped && !holdsOther && !isTurnBreak(rendering, index, { start: covered, end: start }, prober))
        return covered;
    }
    covered = Math.max(covered, end);
  }
  return undefined;
}

/**
 * Whether a stretch of the reply at `index` lies between two whole turns, as where each call has its own: the model has
 * stopped before it, and it holds only what a generation prompt supplies.
 */
export function isTurnBreak({ request, text }: Rendering, index: number, gap: Range, prober: Prober): boolean {
  const before = text.slice(0, gap.start).trimEnd();
  const stops = endingsOf(prober).map(({ ending }) => terminatorOf(ending));
  if (!stops.some((stop) => isMarker(stop) && before.endsWith(stop))) return false;
  const header = text.slice(gap.start, gap.end).trim();
  // A prompt after a result may lack the header that one after a user's message has.
  return [request.messages.slice(0, index), SAMPLES.plain.messages].some((messages) =>
    prober.renderer.render({ ...request, messages, add_generation_prompt: true })?.tail.includes(header),
  );
}
