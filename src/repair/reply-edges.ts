// Which part of a reply's turn the model writes, learnt from how the template prompts for one.
import type { ChatRequest } from "../chat/request.ts";
import { atomsOf, markersOf, sharedStart } from "../conversation/markers.ts";
import { roleAt } from "../conversation/messages.ts";
import { assistant } from "../conversation/builders.ts";
import { QUESTION, SAMPLES } from "../conversation/samples.ts";
import { contains } from "../explore/decisions.ts";
import type { JsonObject } from "../jinja/json.ts";
import { maskedRanges } from "../probe/mask.ts";
import type { Prober } from "../probe/prober.ts";
import { turnsOf } from "../probe/turns.ts";
import { modesOf, type Mode } from "./captured-turn.ts";
import type { Draft } from "./draft.ts";
import { stopsOf, type Stops } from "./repairs/closed-turn.ts";
import { promptFor } from "./training-samples.ts";
import type { Trial } from "./trial.ts";

/** The start of a reply's turn that the generation prompt supplies. */
export interface Header {
  readonly text: string;
  readonly mode: Mode;
  readonly reply: JsonObject;
  /** The role of the message before the reply. */
  readonly follows: string;
}

export interface Edges {
  readonly headers: readonly Header[];
  /** Those of a reply that only mentions the marker of reasoning, which some templates take for reasoning. */
  readonly oddHeaders: readonly Header[];
  /** How much whitespace follows the stop token. */
  readonly trailing: number;
  /** Where a turn has no stop token of its own, the starts of the turns after it. */
  readonly stops: Stops | undefined;
  /** Where results are printed inside the reply's turn: the marker that stops a call, and the one that ends a result. */
  readonly results: { readonly opener: string; readonly closer: string } | undefined;
}

const MENTION = { messages: [QUESTION, assistant("It leaves <think> at noon")] };

/** `marked` has each whole turn of the assistant's in a generation block. Undefined if those miss the reply. */
export function edgesOf(trial: Trial, marked: Draft): Edges | undefined {
  const { all } = trial.training;
  const { prober } = trial.withTemplate(trial.labelFor(all[0] ?? SAMPLES.finished), marked.text);
  const dialogue = prober.render(SAMPLES.dialogue);
  const reply = dialogue?.messageRange(1);
  const turn = dialogue && maskedRanges(dialogue.trace)[0];
  if (!reply || !turn || !contains(turn, reply)) return undefined;
  const ending = dialogue.text.slice(reply.end, turn.end);
  const isClosed = markersOf(ending).length > 0;
  const headersOf = (samples: readonly ChatRequest[]): Header[] =>
    modesOf(trial)
      .toReversed()
      .flatMap((mode) => samples.flatMap((each) => headersIn(prober, mode.set(each), mode)));
  return {
    headers: headersOf(all),
    oddHeaders: headersOf([prober.spell(MENTION)]),
    trailing: isClosed ? ending.length - ending.trimEnd().length : 0,
    stops: isClosed ? undefined : stopsOf(trial.prober),
    results: resultsIn(prober),
  };
}

function headersIn(prober: Prober, request: ChatRequest, mode: Mode): Header[] {
  const { rendering } = prober.send(request);
  if (!rendering) return [];
  const turns = maskedRanges(rendering.trace);
  const sign = turnsOf(prober)?.assistantSign;
  return request.messages.flatMap((reply, index) => {
    const own = reply["role"] === "assistant" ? rendering.messageRange(index) : undefined;
    const turn = own && turns.find((each) => contains(each, own));
    const prompt = turn && prober.renderer.text(promptFor(request, index));
    if (!own || !turn || prompt === undefined) return [];
    const seen = { mode, reply, follows: roleAt(request, index - 1) };
    const start = rendering.text.slice(turn.start, own.start);
    // Some templates leave the header out of the prompt for a reply after another, or after a result.
    if (sign !== undefined && start.includes(sign) && prompt.length <= turn.start) return [];
    if (rendering.text.startsWith(prompt))
      return { ...seen, text: start.slice(0, Math.max(0, prompt.length - turn.start)) };
    // Where history is not printed as it was prompted, the header is what the two share.
    const tail = prober.send(promptFor(request, index)).rendering?.tail ?? "";
    const opening = tail.lastIndexOf(start.slice(0, start.search(/\S|$/)) + (atomsOf(start.trimStart())[0] ?? ""));
    return { ...seen, text: opening === -1 ? "" : sharedStart(start, tail.slice(opening)) };
  });
}

function resultsIn(prober: Prober): Edges["results"] {
  const rendering = prober.render(SAMPLES.result);
  const result = rendering?.messageRange(2);
  const turn = result && rendering && maskedRanges(rendering.trace).find((each) => contains(each, result));
  if (!rendering || !result || !turn) return undefined;
  const [opener, closer] = [prober.render(SAMPLES.call)?.tail ?? "", rendering.text.slice(result.end, turn.end)].map(
    (text) => markersOf(text).at(-1),
  );
  return opener && closer ? { opener, closer } : undefined;
}
