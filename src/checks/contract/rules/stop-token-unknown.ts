import { quote } from "../../../jinja/visible.ts";
import { missingPiece, type Tokenizer } from "../../../model/tokenizer/tokenizer.ts";
import { markersOf } from "../../../conversation/markers.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { servedStops } from "../stops.ts";
import { defineRule } from "../../rule.ts";

export const stopTokenUnknown = defineRule<ContractSearch>({
  check: "contract",
  id: "stop-token-unknown",
  severity: "medium",
  since: 1,
  finds: "A listed stop id or marker that the vocabulary does not have.",
  why: "The model can never write it, so it stops nothing.",
  repair: "Correct its spelling or id, or take it off the list of stop tokens.",
  faulty: { config: { stop_tokens: ["<|im_end|>", "<|eot_id|>"] } },
  sound: { config: { stop_tokens: ["<|im_end|>"] } },
  async inModel(context) {
    const { tokenizer, files } = context.prober.renderer.model;
    const list = servedStops(context);
    if (!list || !tokenizer) return [];
    const eos = files.specialTokens["eos_token"];
    const eosId = (await tokenizer.vocabulary()).addedTokens.find(({ content }) => content === eos)?.id;
    const isConfig = list.file.endsWith(".json") && eos !== undefined && eosId !== undefined;
    const advice = isConfig ? `; "eos_token_id" should have ${eosId}, the id of ${quote(eos)}` : "";
    const about = { setting: isConfig ? "eos_token_id" : undefined };
    const faults: Fault[] = [];
    for (const token of list.tokens) {
      if (await exists(token, tokenizer)) continue;
      const shown = typeof token === "string" ? quote(token) : `the id ${token}`;
      const message = `${list.file} stops on ${shown}, which is not a token of this vocabulary${advice}`;
      faults.push({ message, key: String(token), site: { file: files.path }, about, blocks: true });
    }
    return faults;
  },
});

/** Servers also stop on ordinary text, so only what is spelt like a marker has to be one token. */
async function exists(token: string | number, tokenizer: Tokenizer): Promise<boolean> {
  if (typeof token === "number") return (await tokenizer.pieces([token]))[0] !== missingPiece(token);
  return markersOf(token)[0] !== token || (await tokenizer.tokenize(token)).length === 1;
}
