// Which part of a reply's turn the model writes, learnt from how the template prompts for one.
import type { ChatRequest } from "../chat/request.ts";
import { assistant } from "../conversation/builders.ts";
import { atomsOf, markersOf, sharedStart } from "../conversation/markers.ts";
import { roleAt } from "../conversation/messages.ts";
import { QUESTION, REPLY, SAMPLES } from "../conversation/samples.ts";
import { contains } from "../explore/decisions.ts";
import { maskedRanges } from "../probe/mask.ts";
import type { Prober } from "../probe/prober.ts";
import { modesOf, promptFor, type Mode } from "./captured-turn.ts";
import type { Draft } from "./draft.ts";
import { stopsOf } from "./repairs/closed-turn.ts";
import type { Trial } from "./trial.ts";

/** The start of a reply's turn that the generation prompt supplies. */
interface Header {
  readonly text: string;
  /** The role of the message before the reply. */
  readonly follows: string;
}

export interface Edges {
  readonly headers: ReadonlyMap<Mode, readonly Header[]>;
  /** How much whitespace follows the stop token. */
  readonly trailing: number;
  /** Where a turn has no stop token of its own, the starts of the turns after a reply and after a call. */
  readonly stops: readonly string[];
}

const TWO_REPLIES = { messages: [QUESTION, REPLY, assistant("There is one at two")] };

/** `marked` has each whole turn of the assistant's in a generation block. Undefined if those miss the reply. */
export function edgesOf(trial: Trial, marked: Draft): Edges | undefined {
  const label = trial.prober.renderer.selected(trial.samples[0] ?? SAMPLES.finished)?.label ?? "";
  const { prober } = trial.withTemplate(label, marked.text);
  const dialogue = prober.render(SAMPLES.dialogue);
  const reply = dialogue?.messageRange(1);
  const turn = dialogue && maskedRanges(dialogue.trace)[0];
  if (!reply || !turn || !contains(turn, reply)) return undefined;
  const samples = [...trial.samples, prober.spell(TWO_REPLIES)];
  const ending = dialogue.text.slice(reply.end, turn.end);
  const isClosed = markersOf(ending).length > 0;
  return {
    headers: new Map(
      modesOf(trial).map((mode) => [mode, samples.flatMap((each) => headersIn(prober, mode.set(each)))]),
    ),
    trailing: isClosed ? ending.length - ending.trimEnd().length : 0,
    stops: isClosed ? [] : stopsOf(trial.prober),
  };
}

function headersIn(prober: Prober, request: ChatRequest): Header[] {
  const { rendering } = prober.send(request);
  if (!rendering) return [];
  const turns = maskedRanges(rendering.trace);
  return request.messages.flatMap(({ role }, index) => {
    const reply = role === "assistant" ? rendering.messageRange(index) : undefined;
    const turn = reply && turns.find((each) => contains(each, reply));
    const prompt = turn && prober.send(promptFor(request, index)).rendering;
    if (!prompt) return [];
    const follows = roleAt(request, index - 1);
    const start = rendering.text.slice(turn.start, reply.start);
    if (rendering.text.startsWith(prompt.text))
      return { follows, text: start.slice(0, Math.max(0, prompt.text.length - turn.start)) };
    // Where history is not printed as it was prompted, the header is what the two share.
    const opening = prompt.tail.lastIndexOf(atomsOf(start)[0] ?? "");
    return { follows, text: opening === -1 ? "" : sharedStart(start, prompt.tail.slice(opening)) };
  });
}
