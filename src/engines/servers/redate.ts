// A server's `strftime_now` prints its own clock, and cannot be set. The date is moved to the case's, so that the
// server's answer is the same every day.
import { isDeepStrictEqual } from "node:util";
import { unlessRefused } from "../../chat/attempt.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { EngineCase, Rendered } from "../engine.ts";

export type Encode = (text: string) => Promise<readonly number[]>;

interface Context {
  readonly model: LoadedModel;
  readonly item: EngineCase;
  /** When the request was sent, in milliseconds. */
  readonly asked: number;
  readonly encode: Encode | undefined;
}

/** Characters on each side of a date that must match too, so that a date in a message stays. */
const ANCHOR_LENGTH = 16;
const QUARTER_HOUR_MS = 15 * 60_000;
const ZONE_SHIFTS = Array.from({ length: 26 * 4 }, (_, index) => (index + 1) * QUARTER_HOUR_MS).flatMap((ms) => [
  ms,
  -ms,
]);

export async function redated(answer: Rendered, { model, item, asked, encode }: Context): Promise<Rendered> {
  const { text, ids } = answer;
  const render = (now: Date): string | undefined => unlessRefused(() => model.render(item.request, { now }));
  const fixed = render(item.now);
  if (text === undefined || fixed === undefined || text === fixed || render(new Date(asked)) === fixed) return answer;

  const moments = [asked, Date.now()];
  for (const clock of [0, ...ZONE_SHIFTS].flatMap((shift) => moments.map((moment) => new Date(moment + shift)))) {
    const moved = withDatesOf(fixed, render(clock) ?? fixed, text);
    if (moved === undefined) continue;
    if (!encode) return { ...answer, text: moved };
    // Ids that are not simply those of the text hold a difference, which encoding again would hide.
    return isDeepStrictEqual(await encode(text), ids) ? { ...answer, text: moved, ids: await encode(moved) } : answer;
  }
  return answer;
}

/** Makes in `text` each change that turns `live` into `fixed`. Undefined unless all of them are found. */
function withDatesOf(fixed: string, live: string, text: string): string | undefined {
  if (text === live) return fixed;
  const [fixedLines, liveLines] = [fixed.split("\n"), live.split("\n")];
  if (fixed === live || fixedLines.length !== liveLines.length) return undefined;
  let moved = text;
  for (const [index, liveLine] of liveLines.entries()) {
    const [from, to] = changedParts(liveLine, fixedLines[index] ?? "");
    if (from === to) continue;
    if (!moved.includes(from)) return undefined;
    moved = moved.replace(from, () => to);
  }
  return moved;
}

function changedParts(a: string, b: string): [string, string] {
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const part = (line: string): string =>
    line.slice(Math.max(0, head - ANCHOR_LENGTH), line.length - tail + ANCHOR_LENGTH);
  return [part(a), part(b)];
}
