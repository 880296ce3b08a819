import type { Repair } from "../repair.ts";
import { appending, literal, when } from "../edits.ts";
import { UNCLOSED } from "../trial.ts";
import { Prober } from "../../probe/prober.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { endingOf } from "../../probe/turns.ts";
import { sharedStart } from "../../conversation/markers.ts";

export const closedTurn: Repair = {
  id: "closed-turn",
  purpose: "training",
  summary: "The last reply is followed by its stop token",
  rules: ["assistant-mask"],
  shownBy: ({ samples }) => samples,
  mayChange: ({ messages }) => messages.at(-1)?.["role"] === "assistant",
  *propose({ draft, trial, faults }) {
    const [reply, call = reply] = stopsOf(trial.prober).map(literal);
    if (!reply || !faults.some(({ id }) => id === UNCLOSED)) return;
    const stop = call === reply ? reply : `${call} if messages[-1].tool_calls else ${reply}`;
    const lines = when(
      "messages and messages[-1].role == 'assistant' and not add_generation_prompt",
      "{#- A sample ends with the token that the model stops on. #}",
      `{%- generation %}{{- ${stop} }}{%- endgeneration %}`,
    );
    yield draft.editing(appending(draft.text, lines));
  },
};

/** What ends a reply in history, and then a call, as far as a last turn lacks it. */
export function stopsOf(prober: Prober): string[] {
  const pairs = [
    [SAMPLES.finished, SAMPLES.dialogue],
    [SAMPLES.call, SAMPLES.result],
  ] as const;
  return pairs.flatMap(([last, continued]) => {
    const ending = endingOf(prober, last, continued);
    const atEnd = prober.render(last)?.between(1) ?? "";
    const text = ending?.text.slice(sharedStart(atEnd, ending.text).length);
    return text || [];
  });
}
