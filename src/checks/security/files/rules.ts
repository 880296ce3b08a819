import type { Rule } from "../../rule.ts";
import { addedTokenRewrites } from "./added-token-rewrites.ts";
import { decoderRewrites } from "./decoder-rewrites.ts";
import { generationSteered } from "./generation-steered.ts";
import { normalizerRewrites } from "./normalizer-rewrites.ts";
import { postProcessorInserts } from "./post-processor-inserts.ts";
import { preTokenizerRewrites } from "./pre-tokenizer-rewrites.ts";
import { remoteCode } from "./remote-code.ts";
import type { FileSearch } from "./rule.ts";

export const FILE_SECURITY_RULES: readonly (Rule & FileSearch)[] = [
  normalizerRewrites,
  preTokenizerRewrites,
  postProcessorInserts,
  decoderRewrites,
  addedTokenRewrites,
  generationSteered,
  remoteCode,
];
