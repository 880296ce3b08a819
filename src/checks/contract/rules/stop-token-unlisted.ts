import { quote } from "../../../jinja/visible.ts";
import type { StopList } from "../../../model/model.ts";
import type { Tokenizer } from "../../../model/tokenizer/tokenizer.ts";
import { printedAt } from "../../../probe/blame.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { servedStops, stopsAt } from "../stops.ts";
import { endingsOf, terminatorOf } from "../../../probe/turns.ts";
import { defineRule } from "../../rule.ts";

export const stopTokenUnlisted = defineRule<ContractSearch>({
  check: "contract",
  id: "stop-token-unlisted",
  severity: "high",
  since: 1,
  finds: "A reply or a tool call that ends with none of the listed stop tokens.",
  why: "The server goes on generating after the model has finished.",
  repair:
    "Add the token to `eos_token_id` in generation_config.json, or to `stop_tokens:` if the server is given its own list.",
  faulty: { config: { stop_tokens: ["<|endoftext|>"] } },
  sound: { config: { stop_tokens: ["<|im_end|>"] } },
  async inTemplate(context) {
    const { model } = context.prober.renderer;
    const list = servedStops(context) ?? model.files.stopLists[0];
    if (!list?.effective)
      context.skip(
        "stop tokens are not checked: the source has no generation config, and the config no `stop_tokens:`",
      );
    if (!list || list.tokens.length === 0) return [];
    const faults: Fault[] = [];
    for (const { of, ending } of endingsOf(context.prober)) {
      const stops = await stopsAt(ending, list, model.tokenizer);
      if (stops === undefined) context.skip("stop ids are not checked without a tokenizer");
      if (stops !== false) continue;
      const terminator = terminatorOf(ending);
      const last = await describe(terminator, model.tokenizer);
      faults.push({
        message: `${of} ends with ${last}, but ${list.file} stops only on ${await spell(list, model.tokenizer)}`,
        // A review accepts this list, and no other.
        key: JSON.stringify([terminator, ...list.tokens]),
        site: printedAt(ending.rendering, ending.offset + ending.text.lastIndexOf(terminator)),
        request: ending.rendering.request,
        blocks: list.effective,
      });
    }
    return faults;
  },
});

async function describe(terminator: string, tokenizer: Tokenizer | undefined): Promise<string> {
  if (terminator === "") return "no token at all";
  const [token, ...more] = (await tokenizer?.tokenize(terminator)) ?? [];
  return token && more.length === 0 ? `${quote(terminator)} (${token.id})` : quote(terminator);
}

async function spell({ tokens }: StopList, tokenizer: Tokenizer | undefined): Promise<string> {
  const spelled = tokens.map(async (token) =>
    typeof token === "string" ? quote(token) : `${quote((await tokenizer?.pieces([token]))?.[0] ?? "")} (${token})`,
  );
  return (await Promise.all(spelled)).join(", ");
}
