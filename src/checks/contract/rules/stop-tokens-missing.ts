import { quote } from "../../../jinja/visible.ts";
import { printedAt } from "../../../probe/blame.ts";
import { servedStops } from "../stops.ts";
import { endingsOf, terminatorOf } from "../../../probe/turns.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";

export const stopTokensMissing = defineRule<ContractSearch>({
  check: "contract",
  id: "stop-tokens-missing",
  severity: "medium",
  since: 1,
  finds: "A model that lists no stop tokens, and whose `eos_token` does not end its turns.",
  why: "The server goes on generating after the model has finished.",
  repair: "Add a generation_config.json with `eos_token_id`, or state the server's own list in `stop_tokens:`.",
  faulty: {
    files: { "model/generation_config.json": null, "model/tokenizer_config.json": { eos_token: "<|endoftext|>" } },
  },
  sound: {
    files: { "model/generation_config.json": null, "model/tokenizer_config.json": { eos_token: "<|im_end|>" } },
  },
  inModel(context) {
    const { path, specialTokens } = context.prober.renderer.model.files;
    if (servedStops(context)?.tokens.length !== 0 || context.prober.renderer.sources.size === 0) return [];
    const endings = endingsOf(context.prober).map(({ ending }) => ending);
    const needed = [...new Set(endings.map(terminatorOf))].map((text) => quote(text)).join(" and ");
    const eos = specialTokens["eos_token"];
    // Servers fall back on it.
    if (eos !== undefined && endings.length > 0 && endings.every(({ text }) => text.includes(eos))) return [];
    const fallback =
      eos === undefined || endings.length === 0 ? "" : `, and falling back on eos_token ${quote(eos)} is not enough`;
    const message = `the model lists no stop tokens${needed && `; the server must stop on ${needed}`}${fallback}`;
    const [first] = endings;
    const shown = first
      ? { site: printedAt(first.rendering, first.offset), request: first.rendering.request }
      : { site: { file: path } };
    return [{ message, key: "", blocks: true, ...shown }];
  },
});
