import { quote } from "../../../jinja/visible.ts";
import type { Rule } from "../rule.ts";
import { printedAt } from "../rule.ts";
import { endingsOf, servedStops, terminatorOf } from "../stops.ts";

export const stopTokensMissing: Rule = {
  id: "stop-tokens-missing",
  severity: "medium",
  repair: "Add a generation_config.json with `eos_token_id`, or state the server's own list in `stop_tokens:`.",
  inModel(context) {
    const { path, specialTokens } = context.prober.renderer.model.files;
    if (servedStops(context)?.tokens.length !== 0 || context.prober.renderer.sources.size === 0) return [];
    const endings = endingsOf(context.prober).map(({ ending }) => ending);
    const needed = [...new Set(endings.map(terminatorOf))].map((text) => quote(text)).join(" and ");
    const eos = specialTokens["eos_token"];
    const fallback =
      eos === undefined || endings.every(({ text }) => text.includes(eos))
        ? ""
        : `, and falling back on eos_token ${quote(eos)} is not enough`;
    const message = `the model lists no stop tokens${needed && `; the server must stop on ${needed}`}${fallback}`;
    const [first] = endings;
    const shown = first
      ? { site: printedAt(first.rendering, first.offset), request: first.rendering.request }
      : { site: { file: path } };
    return [{ message, key: "", blocks: true, ...shown }];
  },
};
