import { quote } from "../../../jinja/visible.ts";
import { bosOf } from "../bos.ts";
import { printedAt } from "../../../probe/blame.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";
import { BOS, chatml } from "../../example.ts";

export const bosMissing = defineRule<ContractSearch>({
  check: "contract",
  id: "bos-missing",
  severity: "high",
  since: 1,
  finds: "A prompt that does not start with BOS, though the tokenizer starts every plain text with it.",
  why: "The model was trained to see BOS first, and answers worse without it.",
  repair: "Start the template with `{{- bos_token }}`: chat endpoints tokenize the prompt without adding it.",
  faulty: { ...BOS, template: chatml() },
  sound: { ...BOS, template: chatml({ start: "{{ bos_token }}" }) },
  async inPrompt(rendering, { prober, skip }) {
    const { model } = prober.renderer;
    const { text: bos, required, added } = await bosOf(model);
    if (!model.tokenizer && model.files.declaresAddBos === undefined)
      skip("a missing BOS is not checked without a tokenizer");
    if (!required || added || bos === undefined || rendering.text.startsWith(bos)) return [];
    const message = `the tokenizer starts every text with the BOS token ${quote(bos)}, but the prompt starts with ${quote(rendering.text, 30)}`;
    // llama.cpp adds it itself; other servers that read the GGUF may not.
    const severity = model.files.kind === "gguf" ? "medium" : "high";
    return [{ message, key: "", site: printedAt(rendering, 0), blocks: true, severity }];
  },
});
