import { transitionsOf, type TransitionKind } from "../../../probe/transitions.ts";
import { cacheBreak } from "../cache-break.ts";
import { codeOf, printedAt } from "../../../probe/blame.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { defineRule } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";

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
  async inTemplate({ prober, skip }) {
    const { tokenizer } = prober.renderer.model;
    if (!tokenizer) skip("prefix stability is checked as text only without a tokenizer");
    const faults: Fault[] = [];
    for (const [kind, transitions] of Object.entries(transitionsOf(prober))) {
      for (const { before, after } of transitions) {
        const broken = await cacheBreak(before.text, after.text, tokenizer);
        if (!broken) continue;
        const site = printedAt(before, broken.offset);
        faults.push({
          message: `the prefix cache breaks ${WHEN[kind as TransitionKind]}, ${broken.description}`,
          key: codeOf(before, site),
          site,
          request: after.request,
        });
        break;
      }
    }
    return faults;
  },
});
