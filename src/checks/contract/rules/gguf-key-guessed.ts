import { defineRule } from "../../rule.ts";
import { oddityFaults } from "../files.ts";
import type { ContractSearch } from "../rule.ts";

const config = { source: "model.gguf" };

export const ggufKeyGuessed = defineRule<ContractSearch>({
  check: "contract",
  id: "gguf-key-guessed",
  severity: "medium",
  since: 2,
  finds: "A key that decides ids or stopping is missing from a GGUF's header.",
  why: "llama.cpp then takes a default that fits few models: another way to cut words, or a comma for BOS.",
  repair: "Convert the model again with a current converter, or set the key that the message names.",
  faulty: { config, files: { "model.gguf": { "tokenizer.ggml.pre": null } } },
  sound: { config, files: { "model.gguf": {} } },
  inModel: (context) => oddityFaults(context, "gguf-key-guessed"),
});
