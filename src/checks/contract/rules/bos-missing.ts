import { quote } from "../../../jinja/visible.ts";
import { bosOf } from "../bos.ts";
import { printedAt, type Rule } from "../rule.ts";

export const bosMissing: Rule = {
  id: "bos-missing",
  severity: "high",
  repair: "Start the template with `{{- bos_token }}`: chat endpoints tokenize the prompt without adding it.",
  async inPrompt(rendering, { prober, skip }) {
    const { model } = prober.renderer;
    const { text: bos, required } = await bosOf(model);
    if (!model.tokenizer && model.files.declaresAddBos === undefined)
      skip("a missing BOS is not checked without a tokenizer");
    if (!required || bos === undefined || rendering.text.startsWith(bos)) return [];
    const message = `the tokenizer starts every text with the BOS token ${quote(bos)}, but the prompt starts with ${quote(rendering.text, 30)}`;
    // llama.cpp adds it itself; other servers that read the GGUF may not.
    const severity = model.files.kind === "gguf" ? "medium" : "high";
    return [{ message, key: "", site: printedAt(rendering, 0), blocks: true, severity }];
  },
};
