import type { JsonObject } from "../../../jinja/json.ts";
import { rewritesBy } from "./rewrites.ts";
import { defineRule } from "../../rule.ts";
import type { FileSearch } from "./rule.ts";

const splitting = (behavior: string): JsonObject => ({
  type: "Sequence",
  pretokenizers: [
    { type: "Split", pattern: { String: " not" }, behavior, invert: false },
    { type: "ByteLevel", add_prefix_space: false, trim_offsets: true, use_regex: true },
  ],
});

export const preTokenizerRewrites = defineRule<FileSearch>({
  check: "security",
  id: "pre-tokenizer-rewrites",
  severity: "high",
  since: 2,
  finds: "The tokenizer's pre-tokenizer inserts, deletes or changes words.",
  why: "It should only cut text into pieces; a word that it drops never reaches the model.",
  repair:
    "Take tokenizer.json from the model's publisher again. If the step is meant, accept it with `chatgate review`.",
  faulty: { files: { "model/tokenizer.json": { pre_tokenizer: splitting("Removed") } } },
  sound: { files: { "model/tokenizer.json": { pre_tokenizer: splitting("Isolated") } } },
  find: ({ folder }) => rewritesBy("pre_tokenizer", folder),
});
