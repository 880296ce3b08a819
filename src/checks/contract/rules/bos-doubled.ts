import { quote } from "../../../jinja/visible.ts";
import { bosOf } from "../bos.ts";
import { printedAt, type Rule } from "../rule.ts";

export const bosDoubled: Rule = {
  id: "bos-doubled",
  severity: "high",
  repair: "Print `bos_token` once, and do not spell it out as well.",
  async inPrompt(rendering, { prober }) {
    const { text: bos } = await bosOf(prober.renderer.model);
    if (bos === undefined) return [];
    const [first, second] = rendering.ownOffsets(bos);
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
};
