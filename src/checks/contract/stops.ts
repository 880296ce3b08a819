import type { Range } from "../../jinja/syntax/ast.ts";
import type { StopList } from "../../model/model.ts";
import type { Tokenizer } from "../../model/tokenizer/tokenizer.ts";
import { isMarker, markersOf } from "../../conversation/markers.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import type { Prober } from "../../probe/prober.ts";
import type { Rendering } from "../../probe/rendering.ts";
import { endingOf, type Ending } from "../../probe/turns.ts";
import type { Context } from "./rule.ts";

/** The list that the server stops on. A source that is no folder or GGUF has none by nature. */
export function servedStops({ stopTokens, prober }: Context): StopList | undefined {
  if (stopTokens) return { file: "`stop_tokens:`", effective: true, tokens: stopTokens };
  const { stopLists, kind } = prober.renderer.model.files;
  const isPartial = kind === "template" || kind === "tokenizer-config";
  return (
    stopLists.find(({ effective }) => effective) ?? (isPartial ? undefined : { file: "", effective: true, tokens: [] })
  );
}

/** What the model writes to end a reply, and a tool call. */
export function endingsOf(prober: Prober): { readonly of: string; readonly ending: Ending }[] {
  const reply = endingOf(prober, SAMPLES.finished, SAMPLES.dialogue);
  const call = endingOf(prober, SAMPLES.call, SAMPLES.result);
  return [...(reply ? [{ of: "a reply", ending: reply }] : []), ...(call ? [{ of: "a tool call", ending: call }] : [])];
}

export const terminatorOf = ({ text }: Ending): string => markersOf(text).at(-1) ?? text;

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

/** Undefined where the list has ids and there is no tokenizer to read them with. */
export async function stopsAt(
  { text }: Pick<Ending, "text">,
  { tokens }: StopList,
  tokenizer: Tokenizer | undefined,
): Promise<boolean | undefined> {
  if (tokens.some((token) => typeof token === "string" && text.includes(token))) return true;
  if (tokens.every((token) => typeof token === "string")) return false;
  return tokenizer && (await tokenizer.tokenize(text)).some(({ id }) => tokens.includes(id));
}
