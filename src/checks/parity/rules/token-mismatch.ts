import { defineRule } from "../../rule.ts";

const ENGINE = { engines: ["transformers"] };

export const otherIds = defineRule({
  check: "parity",
  id: "token-mismatch",
  severity: "medium",
  since: 1,
  finds: "A case that the installed transformers tokenizes differently.",
  why: "A server with that version gives the model other ids for the same text.",
  repair: "Correct the tokenizer's files, or install the version of transformers that the goldens follow.",
  faulty: {
    config: ENGINE,
    files: { "model/tokenizer_config.json": { tokenizer_class: "LlamaTokenizer" } },
  },
  sound: { config: ENGINE },
});
