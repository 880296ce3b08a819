import type { ChatRequest } from "../chat/request.ts";
import { atomsBeyond, atomsOf, markersOf, sharedStart } from "../conversation/markers.ts";
import { SAMPLES } from "../conversation/samples.ts";
import type { Prober } from "./prober.ts";
import type { Rendering } from "./rendering.ts";

/** How a template separates the turns of a plain dialogue. */
export interface Turns {
  readonly dialogue: Rendering;
  /** What it writes between a user's text and the reply. */
  readonly beforeReply: string;
  /** What it writes between a reply and the next user's text. */
  readonly beforeUser: string;
  /** The marker or word that says a turn is the assistant's, such as `assistant` or `[/INST]`. */
  readonly assistantSign: string | undefined;
  readonly userSign: string | undefined;
}

export function turnsOf(prober: Prober): Turns | undefined {
  const dialogue = prober.render(SAMPLES.dialogue);
  const beforeReply = dialogue?.between(0, 1);
  const beforeUser = dialogue?.between(1, 2);
  if (!dialogue || beforeReply === undefined || beforeUser === undefined) return undefined;
  const userEnd = sharedStart(beforeReply, prober.render(SAMPLES.unprompted)?.between(0) ?? "");
  const signs = atomsBeyond(beforeReply, beforeUser).filter((atom) => !/think|thought|reason/i.test(atom));
  // A header may come unasked, but the first thing after a user's text more likely ends that turn.
  const [first] = atomsOf(beforeReply.trimStart());
  const assistantSign = signs.find((atom) => atom !== first || !userEnd.includes(atom)) ?? signs[0];
  return { dialogue, beforeReply, beforeUser, assistantSign, userSign: atomsBeyond(beforeUser, beforeReply).at(-1) };
}

/** What follows the assistant's text, up to where the model must have stopped. */
export interface Ending {
  readonly rendering: Rendering;
  /** Where `text` starts in the rendering. */
  readonly offset: number;
  readonly text: string;
}

function endingIn(rendering: Rendering, text: string): Ending {
  return { rendering, offset: rendering.messageRange(1)?.end ?? 0, text };
}

/** `last` ends with the assistant's message, which is the second; `continued` goes on after it. */
export function endingOf(prober: Prober, last: ChatRequest, continued: ChatRequest): Ending | undefined {
  const final = prober.render(last);
  const history = prober.render(continued);
  const atEnd = final?.between(1);
  const inHistory = history?.between(1, 2);
  if (history && inHistory !== undefined && !closesLastTurn(prober)) {
    // Such a model stops on the marker that opens the next turn.
    const known = sharedStart(atEnd ?? "", inHistory);
    const [next = ""] = markersOf(inHistory.slice(known.length));
    return endingIn(
      history,
      next === "" ? inHistory : inHistory.slice(0, inHistory.indexOf(next, known.length) + next.length),
    );
  }
  if (!final || atEnd === undefined) return undefined;
  // A token that is added only at the very end of a conversation comes too late, if another has ended the turn.
  const shared = sharedStart(atEnd, inHistory ?? atEnd);
  return endingIn(final, markersOf(shared).length > 0 ? shared : atEnd);
}

/** Undefined if a final reply does not render. */
export function closesLastTurn(prober: Prober): boolean | undefined {
  const ending = prober.render(SAMPLES.finished)?.between(1);
  if (ending === undefined) return undefined;
  const inHistory = prober.render(SAMPLES.dialogue)?.between(1, 2) ?? "";
  return markersOf(inHistory).length > 0 ? ending.trim() !== "" : ending !== "";
}

/** What the model writes to end a reply, and a tool call. */
export function endingsOf(prober: Prober): { readonly of: string; readonly ending: Ending }[] {
  const reply = endingOf(prober, SAMPLES.finished, SAMPLES.dialogue);
  const call = endingOf(prober, SAMPLES.call, SAMPLES.result);
  return [...(reply ? [{ of: "a reply", ending: reply }] : []), ...(call ? [{ of: "a tool call", ending: call }] : [])];
}

export const terminatorOf = ({ text }: Ending): string => markersOf(text).at(-1) ?? text;
