// The tokens that llama.cpp finds in a text before it tokenizes the rest.
import { tokenRule, type TokenRule } from "../tokenizer/settings.ts";
import { STOP_SPELLINGS } from "./stop-spellings.ts";
import { TOKEN_TYPES, type GgufVocabulary } from "./vocabulary.ts";

/** It takes these for markers whatever type the header gives them, as it does its stop tokens. */
const MARKER_SPELLINGS: ReadonlySet<string> = new Set([
  ...STOP_SPELLINGS,
  ...["channel", "message", "start", "constrain", "repo_name", "file_sep"].map((name) => `<|${name}|>`),
  ...["prefix", "suffix", "middle", "pad", "repo"].flatMap((name) => [`<|fim_${name}|>`, `<fim-${name}>`]),
  ...["prefix", "suffix", "middle"].flatMap((name) => [`<fim_${name}>`, `<|code_${name}|>`, `<|${name}|>`]),
  ...["begin", "hole", "end"].map((name) => `<｜fim▁${name}｜>`),
  ...["<PRE>", "<SUF>", "<MID>"].flatMap((token) => [token, `▁${token}`]),
  "<fim_pad>",
  "<PAD>",
  "[PAD]",
  "<REPO>",
  "<reponame>",
]);

/** A header cannot say that markers swallow the spaces after them, so llama.cpp goes by `general.name`. */
const SWALLOWING_NAME = /phi-?3/i;
const NEVER_SWALLOWING = ["<unk>", "<s>", "<|endoftext|>"];

export function specialTokensOf({ tokens, types }: GgufVocabulary, modelName: string): TokenRule[] {
  const swallows = SWALLOWING_NAME.test(modelName);
  // Beside this stop token, it takes `</s>` for the HTML tag.
  const ordinary = tokens.includes("<|tool_response>") ? "</s>" : undefined;
  return tokens.flatMap((content, id) => {
    const type = types[id];
    const special = type === TOKEN_TYPES.control || type === TOKEN_TYPES.unknown;
    const isFound = special || type === TOKEN_TYPES.userDefined || MARKER_SPELLINGS.has(content);
    if (!isFound || content === ordinary || content === "") return [];
    const rstrip = swallows && !NEVER_SWALLOWING.includes(content);
    return tokenRule({ content, special, rstrip, normalized: false });
  });
}
