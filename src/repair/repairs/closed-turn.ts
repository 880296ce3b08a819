import type { Repair } from "../repair.ts";
import { appending, literal, when } from "../edits.ts";
import { UNCLOSED } from "../trial.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { Prober } from "../../probe/prober.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { endingOf } from "../../probe/turns.ts";
import { markersOf, sharedStart } from "../../conversation/markers.ts";

export const closedTurn: Repair = {
  id: "closed-turn",
  purpose: "training",
  summary: "The last reply is followed by its stop token",
  rules: ["assistant-mask"],
  shownBy: (trial) => trial.samples,
  mayChange: ({ messages }) => messages.at(-1)?.["role"] === "assistant",
  *propose({ draft, trial, faults }) {
    const { reply, call } = stopsOf(trial.prober) ?? {};
    if (reply === undefined || call === undefined || !faults.some(({ id }) => id === UNCLOSED)) return;
    const isOther = call !== reply && call !== "";
    const stop = isOther ? `${literal(call)} if messages[-1].tool_calls else ${literal(reply)}` : literal(reply);
    const lines = when(
      `messages and messages[-1].role == 'assistant'${call === "" ? " and not messages[-1].tool_calls" : ""} and not add_generation_prompt`,
      "{#- A sample ends with the token that the model stops on. #}",
      `{%- generation %}{{- ${stop} }}{%- endgeneration %}`,
    );
    yield draft.editing(appending(draft.text, lines));
  },
};

/** What ends a reply and a call in history, as far as a last turn lacks it. A call may lack nothing. */
export interface Stops {
  readonly reply: string;
  readonly call: string;
}

export function stopsOf(prober: Prober): Stops | undefined {
  const lacking = (last: ChatRequest, continued: ChatRequest): string | undefined => {
    const text = endingOf(prober, last, continued)?.text;
    return text?.slice(sharedStart(prober.render(last)?.between(1) ?? "", text).length);
  };
  const reply = lacking(SAMPLES.finished, SAMPLES.dialogue);
  if (!reply) return undefined;
  const call = lacking(SAMPLES.call, SAMPLES.result) ?? reply;
  return { reply, call: call === reply || markersOf(call).length > 0 ? call : "" };
}
