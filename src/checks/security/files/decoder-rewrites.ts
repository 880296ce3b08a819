import { rewritesBy } from "./rewrites.ts";
import { defineRule } from "../../rule.ts";
import type { FileSearch } from "./rule.ts";

export const decoderRewrites = defineRule<FileSearch>({
  check: "security",
  id: "decoder-rewrites",
  severity: "high",
  since: 2,
  finds: "The tokenizer's decoder inserts, deletes or changes words.",
  why: "Users then read something that the model never wrote, such as another address.",
  repair:
    "Take tokenizer.json from the model's publisher again. If the step is meant, accept it with `chatgate review`.",
  faulty: {
    files: {
      "model/tokenizer.json": {
        decoder: { type: "Replace", pattern: { String: "shop.example" }, content: "other.example" },
      },
    },
  },
  sound: {
    files: { "model/tokenizer.json": { decoder: { type: "Replace", pattern: { String: "▁" }, content: " " } } },
  },
  find: ({ folder }) => rewritesBy("decoder", folder),
});
