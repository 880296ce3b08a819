import { quote } from "../../../jinja/visible.ts";
import { printedAt, type Rule } from "../rule.ts";
import { endingsOf, terminatorOf } from "../stops.ts";

export const padIsStop: Rule = {
  id: "pad-is-stop",
  severity: "low",
  repair: "Give the tokenizer a pad_token of its own, or make sure that the trainer masks padding by position.",
  inModel({ prober }) {
    const pad = prober.renderer.model.files.specialTokens["pad_token"];
    const { ending } = endingsOf(prober).find((each) => terminatorOf(each.ending) === pad) ?? {};
    if (!ending || pad === undefined) return [];
    const message = `pad_token is ${quote(pad)}, which also ends a turn: a trainer that masks padding by id never teaches the model to stop`;
    return [{ message, key: "", site: printedAt(ending.rendering, ending.offset), request: ending.rendering.request }];
  },
};
