import { SAMPLES } from "../../../conversation/samples.ts";
import { maskFlaw, type MaskFlaw } from "../../../probe/mask.ts";
import { closesLastTurn } from "../../../probe/turns.ts";
import { printedAt, type Rule } from "../rule.ts";
import { excerpt } from "../wording.ts";

const FLAWS: Record<MaskFlaw["kind"], string> = {
  none: "is empty, because no generation block holds the reply",
  "other-messages": "covers text that is not the assistant's",
  partial: "leaves out a part of the reply",
  "no-stop": "leaves out the stop token, so the model never learns to stop",
  "with-header": "covers the assistant's header, which the model is given and never writes",
};

export const assistantMask: Rule = {
  id: "assistant-mask",
  severity: "high",
  repair: "Put `{% generation %}` after the assistant's header, and `{% endgeneration %}` after its stop token.",
  inPrompt(rendering, { turns, training, prober }) {
    // A template with generation blocks is meant for training, so their faults are worth a note to anyone.
    if (rendering.request.continue_final_message || (!training && rendering.trace.generations.length === 0)) return [];
    const flaw = maskFlaw(rendering, turns);
    if (!flaw) return [];
    return [
      {
        message: `the assistant mask ${FLAWS[flaw.kind]}: ${excerpt(rendering, flaw.offset, 0)}`,
        key: flaw.kind,
        site: printedAt(rendering, flaw.offset),
        blocks:
          training === true &&
          [SAMPLES.finished, SAMPLES.systemDialogue, SAMPLES.dialogue].some(
            (each) => prober.render(each) === rendering,
          ),
        harmless: !training,
        ...(flaw.kind === "with-header" && { severity: "medium" as const }),
      },
    ];
  },
  inTemplate({ prober, training }) {
    const finished = prober.render(SAMPLES.finished);
    if (!training || !finished || closesLastTurn(prober) !== false) return [];
    const message = "the final reply is not followed by a stop token, so the model never learns to stop";
    const repair = "Print the end-of-turn token after the last reply too, inside the generation block.";
    return [
      {
        message,
        repair,
        key: "unclosed",
        site: printedAt(finished, finished.text.length - 1),
        request: finished.request,
        blocks: true,
      },
    ];
  },
};
