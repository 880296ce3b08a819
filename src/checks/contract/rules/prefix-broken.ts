import { transitionsOf, type TransitionKind } from "../../../probe/transitions.ts";
import { cacheBreak } from "../cache-break.ts";
import { printedAt, type Fault, type Rule } from "../rule.ts";

const WHEN: Record<TransitionKind, string> = {
  turns: "from one turn to the next",
  tools: "in a tool loop",
  reasoning: "in a conversation with reasoning",
  reasoning_off: "with reasoning switched off",
  last_turn: "when a finished dialogue goes on",
};

export const prefixBroken: Rule = {
  id: "prefix-broken",
  severity: "low",
  repair:
    "Print a message the same way wherever it stands, and repeat in history what the generation prompt ends with.",
  async inTemplate({ prober, skip }) {
    const { tokenizer } = prober.renderer.model;
    if (!tokenizer) skip("prefix stability is checked as text only without a tokenizer");
    const faults: Fault[] = [];
    for (const [kind, transitions] of Object.entries(transitionsOf(prober))) {
      for (const { before, after } of transitions) {
        const broken = await cacheBreak(before.text, after.text, tokenizer);
        if (!broken) continue;
        const range = before.siteAt(broken.offset);
        faults.push({
          message: `the prefix cache breaks ${WHEN[kind as TransitionKind]}, ${broken.description}`,
          key: before.source.text.slice(range.start, range.end),
          site: printedAt(before, broken.offset),
          request: after.request,
        });
        break;
      }
    }
    return faults;
  },
};
