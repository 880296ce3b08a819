import { defineRule } from "../../rule.ts";
import { oddityFaults } from "../files.ts";
import type { ContractSearch } from "../rule.ts";
import { byteLevel, isolate, sequence } from "../../../model/tokenizer/rebuilds.ts";
import type { Example } from "../../example.ts";

const pattern = String.raw`\d|\D+`;
const splittingBy = (regex: string): Example => ({
  files: {
    "model/tekken.json": { config: { pattern, default_vocab_size: 0, default_num_special_tokens: 0 } },
    "model/tokenizer.json": { pre_tokenizer: sequence(isolate(regex), byteLevel(false, false)) },
  },
});

export const tokenizersDisagree = defineRule<ContractSearch>({
  check: "contract",
  id: "tokenizers-disagree",
  severity: "medium",
  since: 2,
  finds: "`tokenizer.json` and `tekken.json` describe different tokenizers.",
  why: "Some servers read one and some the other, so the same prompt gets different ids.",
  repair: "Convert tokenizer.json from tekken.json again.",
  faulty: splittingBy(String.raw`\d{1,3}|\D+`),
  sound: splittingBy(pattern),
  inModel: (context) => oddityFaults(context, "tokenizers-disagree"),
});
