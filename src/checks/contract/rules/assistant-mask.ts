import { SAMPLES } from "../../../conversation/samples.ts";
import { maskEdgeFlaw, maskFlaw, type EdgeFlaw, type MaskFlaw } from "../../../probe/mask.ts";
import { closesLastTurn, type Turns } from "../../../probe/turns.ts";
import { mentionOf, printedAt } from "../../../probe/blame.ts";
import { excerpt, showing } from "../wording.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { chatml } from "../../example.ts";
import type { Rendering } from "../../../probe/rendering.ts";
import { Prober } from "../../../probe/prober.ts";
import { steeredFlaws } from "../steered-mask.ts";

const FLAWS: Record<(MaskFlaw | EdgeFlaw)["kind"], string> = {
  "with-prompt": "covers text that the generation prompt supplies, which the model never writes",
  late: "starts after the generation prompt ends, so the model never learns how a reply begins",
  hole: "leaves out text that the model must write within a reply",
  "past-stop": "goes on after the stop token",
  none: "is empty, because no generation block holds the reply",
  "other-messages": "covers text that is not the assistant's",
  partial: "leaves out a part of the reply",
  "no-stop": "leaves out the stop token, so the model never learns to stop",
  "with-header": "covers the assistant's header, which the model is given and never writes",
};

export const assistantMask = defineRule<ContractSearch>({
  check: "contract",
  id: "assistant-mask",
  severity: "high",
  since: 1,
  finds: "A mask that is not exactly each reply and its stop token.",
  why: "A trainer teaches the model the wrong tokens, or never teaches it to stop.",
  repair: "Put `{% generation %}` after the assistant's header, and `{% endgeneration %}` after its stop token.",
  faulty: {
    template: chatml({
      content:
        "{% if m.role == 'assistant' %}{% generation %}{{ m.content }}{% endgeneration %}{% else %}{{ m.content }}{% endif %}",
    }),
  },
  sound: {
    template: chatml({
      turn: "<|im_start|>{{ m.role }}\n{% if m.role == 'assistant' %}{% generation %}{{ m.content }}<|im_end|>{% endgeneration %}{% else %}{{ m.content }}<|im_end|>{% endif %}",
    }),
  },
  inPrompt(rendering, { turns, training, prober }, { own }) {
    // A template with generation blocks is meant for training, so their faults are worth a note to anyone.
    if (rendering.request.continue_final_message || (!training && rendering.trace.generations.length === 0)) return [];
    const flaw = maskFlaw(rendering, turns);
    if (!flaw) return training ? finerFaults(rendering, prober, turns, own) : [];
    return [
      {
        ...showing(`the assistant mask ${FLAWS[flaw.kind]}`, excerpt(rendering, flaw.offset, 0)),
        key: flaw.kind,
        site: printedAt(rendering, flaw.offset),
        blocks:
          training === true &&
          [SAMPLES.finished, SAMPLES.systemDialogue, SAMPLES.dialogue].some(
            (each) => prober.render(each) === rendering,
          ),
        harmless: !training,
        // A trainer takes any conversation that renders, so the mask must be right on all of them.
        purpose: "training",
        ...(flaw.kind === "with-header" && { severity: "medium" as const }),
      },
    ];
  },
  inTemplate({ prober, training, turns }) {
    const finished = prober.render(SAMPLES.finished);
    if (!training || !finished) return [];
    if (closesLastTurn(prober) !== false) return steeredFaults(prober, turns);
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
});

function steeredFaults(prober: Prober, turns: Turns | undefined): Fault[] {
  return steeredFlaws(prober, turns).map(({ when, rendering, flaw }) => ({
    ...showing(`when ${when}, the assistant mask ${FLAWS[flaw.kind]}`, excerpt(rendering, flaw.offset, 0)),
    key: flaw.kind,
    since: 2,
    site: printedAt(rendering, flaw.offset),
    request: rendering.request,
    purpose: "training",
    repair: "Let the role alone decide whether a message is printed inside `{% generation %}`.",
  }));
}

function finerFaults(
  rendering: Rendering,
  prober: Prober,
  turns: Turns | undefined,
  own: boolean | undefined,
): Fault[] {
  const { request, fields } = rendering;
  if (!fields.some((field) => field.role === "assistant" && rendering.rangeOf(field))) {
    // A case that asks for a reply is about serving.
    const isPrompt = request.add_generation_prompt && request.messages.every(({ role }) => role !== "assistant");
    const message = "the assistant mask holds no reply, so the conversation teaches the model nothing";
    const repair =
      "Give the case an assistant message with text or a call, or `add_generation_prompt: true` if it is not for training.";
    return own && !isPrompt ? [{ message, repair, key: "empty", since: 2, site: mentionOf(rendering) }] : [];
  }
  const flaw = maskEdgeFlaw(rendering, prober, turns);
  if (!flaw) return [];
  return [
    {
      ...showing(`the assistant mask ${FLAWS[flaw.kind]}`, excerpt(rendering, flaw.offset, 0)),
      key: flaw.kind,
      since: 2,
      site: printedAt(rendering, flaw.offset),
      purpose: "training",
      repair:
        "Open `{% generation %}` right after what the generation prompt writes, and close it after the stop token.",
    },
  ];
}
