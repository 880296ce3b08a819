import { ggufFile, TOKENS } from "../model/gguf-file.js";
import { byteLevelJson, tinyFolder } from "../model/tiny-tokenizers.js";

const BOS = "<|endoftext|>";
const id = TOKENS.indexOf(BOS);

export const BOS_HEADER = { "tokenizer.ggml.bos_token_id": id };

export const bosGguf = (adds, more) => ggufFile({ ...BOS_HEADER, "tokenizer.ggml.add_bos_token": adds, ...more });

/** `tinyFolder()` with a BOS token, which its tokenizer adds or not. */
export function bosFolder(adds, files = {}) {
  const single = [{ SpecialToken: { id: BOS, type_id: 0 } }, { Sequence: { id: "A", type_id: 0 } }];
  const processor = {
    type: "TemplateProcessing",
    single,
    pair: single,
    special_tokens: { [BOS]: { id: BOS, ids: [id], tokens: [BOS] } },
  };
  return tinyFolder({
    "tokenizer.json": { ...byteLevelJson(), post_processor: adds ? processor : null },
    "tokenizer_config.json": { bos_token: BOS, eos_token: "<|im_end|>" },
    ...files,
  });
}
