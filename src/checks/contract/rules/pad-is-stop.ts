import { quote } from "../../../jinja/visible.ts";
import { printedAt } from "../../../probe/blame.ts";
import { endingsOf, terminatorOf } from "../../../probe/turns.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";

export const padIsStop = defineRule<ContractSearch>({
  check: "contract",
  id: "pad-is-stop",
  severity: "low",
  since: 1,
  finds: "A `pad_token` that also ends a turn.",
  why: "A trainer that masks padding by id never teaches the model to stop.",
  repair: "Give the tokenizer a pad_token of its own, or make sure that the trainer masks padding by position.",
  faulty: { files: { "model/tokenizer_config.json": { pad_token: "<|im_end|>" } } },
  sound: { files: { "model/tokenizer_config.json": { pad_token: "<|endoftext|>" } } },
  inModel({ prober }) {
    const pad = prober.renderer.model.files.specialTokens["pad_token"];
    const { ending } = endingsOf(prober).find((each) => terminatorOf(each.ending) === pad) ?? {};
    if (!ending || pad === undefined) return [];
    const message = `pad_token is ${quote(pad)}, which also ends a turn: a trainer that masks padding by id never teaches the model to stop`;
    return [{ message, key: "", site: printedAt(ending.rendering, ending.offset), request: ending.rendering.request }];
  },
});
