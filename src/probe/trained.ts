import { markersOf } from "../conversation/markers.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { Range } from "../jinja/syntax/ast.ts";
import { maskedRanges } from "./mask.ts";
import type { Rendering } from "./rendering.ts";
import type { Turns } from "./turns.ts";
import { isTrained } from "../conversation/messages.ts";

export const UNMARKED_REPLIES =
  "the template has no generation blocks, so transformers' assistant mask is empty; each reply and its stop token is taken as trained";

export const marksReplies = ({ source }: Pick<Rendering, "source">): boolean =>
  /\{%[-+]?\s*generation\s*[-+]?%\}/.test(source.text);

/**
 * The text that a trainer learns from: the generation blocks, less the replies of weight 0. In a template with no
 * blocks it is each reply, from the end of its header to the end of its stop token, as trainers find it then.
 */
export function trainedRanges(rendering: Rendering, turns: Turns | undefined): Range[] {
  const { messages } = rendering.request;
  const rangesOf = (isWanted: (message: JsonObject) => boolean): (Range & { index: number })[] =>
    messages.flatMap((message, index) => {
      const range = isWanted(message) ? rendering.messageRange(index) : undefined;
      return range ? [{ ...range, index }] : [];
    });
  if (!marksReplies(rendering)) return rangesOf(isTrained).map((reply) => wholeTurn(rendering, reply, turns));
  const excluded = rangesOf((message) => message["role"] === "assistant" && !isTrained(message));
  return maskedRanges(rendering.trace).filter(
    (block) => !excluded.some(({ start, end }) => block.start < end && start < block.end),
  );
}

function wholeTurn(
  rendering: Rendering,
  { start, end, index }: Range & { index: number },
  turns: Turns | undefined,
): Range {
  const before = rendering.between(index - 1, index) ?? "";
  const header = turns?.beforeReply.slice(turns.beforeReply.indexOf(turns.assistantSign ?? "")) ?? "";
  const headerAt = header === "" ? -1 : before.lastIndexOf(header);
  const after = rendering.between(index, index + 1) ?? rendering.between(index) ?? "";
  const [usual] = markersOf(turns?.beforeUser ?? "");
  const stop = usual !== undefined && after.includes(usual) ? usual : markersOf(after)[0];
  return {
    start: headerAt === -1 ? start : start - before.length + headerAt + header.length,
    end: stop === undefined ? end : end + after.indexOf(stop) + stop.length,
  };
}
