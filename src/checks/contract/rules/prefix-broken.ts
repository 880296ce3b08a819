import { growthOf, transitionsOf, type Transition, type TransitionKind } from "../../../probe/transitions.ts";
import { cacheBreak } from "../cache-break.ts";
import { codeOf, printedAt } from "../../../probe/blame.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { defineRule } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";
import type { Purpose } from "../../../conversation/purposes.ts";

const WHEN: Record<TransitionKind, string> = {
  turns: "from one turn to the next",
  tools: "in a tool loop",
  reasoning: "in a conversation with reasoning",
  reasoning_off: "with reasoning switched off",
  last_turn: "when a finished dialogue goes on",
};

export const prefixBroken = defineRule<ContractSearch>({
  check: "contract",
  id: "prefix-broken",
  severity: "low",
  since: 1,
  finds: "A prompt that does not start with the previous turn's, as text or as ids.",
  why: "The server's prefix cache is lost from there on, and a trainer sees other tokens than the model generated.",
  repair:
    "Print a message the same way wherever it stands, and repeat in history what the generation prompt ends with.",
  faulty: { template: chatml({ start: "{{ messages | length }}\n" }) },
  sound: SOUND,
  async inTemplate({ prober, samples, skip }) {
    const { tokenizer } = prober.renderer.model;
    if (!tokenizer) skip("prefix stability is checked as text only without a tokenizer");
    const firstBreak = async (
      transitions: readonly Transition[],
      effect: string,
      purpose?: Purpose,
    ): Promise<Fault[]> => {
      for (const { before, after } of transitions) {
        // Where a prompt ends in the middle of a token, a trainer still tokenizes the whole sample.
        const broken = await cacheBreak(before.text, after.text, tokenizer);
        if (!broken || (purpose && broken.textAgrees)) continue;
        const site = printedAt(before, broken.offset);
        return [
          {
            message: `${effect}, ${broken.description}`,
            key: codeOf(before, site),
            site,
            request: after.request,
            purpose,
          },
        ];
      }
      return [];
    };
    const trained = samples.filter(({ purpose }) => purpose === "training");
    const found = [
      ...Object.entries(transitionsOf(prober)).map(([kind, transitions]) =>
        firstBreak(transitions, `the prefix cache breaks ${WHEN[kind as TransitionKind]}`),
      ),
      ...trained.map(({ request, what }) =>
        firstBreak(growthOf(prober, request), `${what} does not keep its shorter self as its prefix`, "training"),
      ),
    ];
    return (await Promise.all(found)).flat();
  },
});
