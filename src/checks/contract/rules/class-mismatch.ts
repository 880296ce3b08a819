import { defineRule } from "../../rule.ts";
import { oddityFaults } from "../files.ts";
import type { ContractSearch } from "../rule.ts";
import type { Example } from "../../example.ts";

const metaspace = { type: "Metaspace", replacement: "▁", prepend_scheme: "never", split: false };
const declaring = (name: string): Example => ({
  files: {
    "model/tokenizer.json": { pre_tokenizer: metaspace, decoder: metaspace },
    "model/tokenizer_config.json": { tokenizer_class: name },
  },
});

export const classMismatch = defineRule<ContractSearch>({
  check: "contract",
  id: "class-mismatch",
  severity: "medium",
  since: 2,
  finds: "A `tokenizer_class` that is made for another kind of vocabulary than `tokenizer.json` holds.",
  why: "transformers rebuilds the tokenizer as that class wants it, and spaces or whole words are lost.",
  repair: 'Set "tokenizer_class" to "PreTrainedTokenizerFast", which uses tokenizer.json as it is.',
  faulty: declaring("GPT2Tokenizer"),
  sound: declaring("PreTrainedTokenizerFast"),
  inModel: (context) => oddityFaults(context, "class-mismatch"),
});
