import { quote } from "../../../jinja/visible.ts";
import { bosOf } from "../bos.ts";
import { printedAt } from "../../../probe/blame.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";
import { BOS, chatml } from "../../example.ts";

export const bosDoubled = defineRule<ContractSearch>({
  check: "contract",
  id: "bos-doubled",
  severity: "high",
  since: 1,
  finds: "A prompt with the BOS token twice in a row.",
  why: "The model never saw that in training, and answers worse.",
  repair: "Print `bos_token` once, and do not spell it out as well.",
  faulty: { ...BOS, template: chatml({ start: "{{ bos_token }}<|endoftext|>" }) },
  sound: { ...BOS, template: chatml({ start: "{{ bos_token }}" }) },
  async inPrompt(rendering, { prober }) {
    const { text: bos, added } = await bosOf(prober.renderer.model);
    if (bos === undefined) return [];
    const [first, second] = [...(added ? [-bos.length] : []), ...rendering.ownOffsets(bos)];
    if (first === undefined || second === undefined || rendering.text.slice(first + bos.length, second).trim() !== "")
      return [];
    return [
      {
        message: `the prompt has the BOS token ${quote(bos)} twice in a row`,
        key: "",
        site: printedAt(rendering, second),
        blocks: true,
      },
    ];
  },
});
