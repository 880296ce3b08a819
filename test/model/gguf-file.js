import { truncateSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../support/scratch.js";
import { byteLevelJson, CHATML } from "./tiny-tokenizers.js";

const [UINT32, BOOL, STRING, ARRAY] = [4, 7, 8, 9];
const ALIGNMENT = 32;

const uint32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const uint64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const typeOf = (value) => ({ number: UINT32, boolean: BOOL, string: STRING, object: ARRAY })[typeof value];

function packed(value) {
  if (typeof value === "number") return uint32(value);
  if (typeof value === "boolean") return Buffer.of(Number(value));
  if (typeof value === "string") return Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]);
  return Buffer.concat([uint32(typeOf(value[0])), uint64(value.length), ...value.map(packed)]);
}

const { model, added_tokens: markers } = byteLevelJson();
const ordinary = Object.keys(model.vocab).toSorted((a, b) => model.vocab[a] - model.vocab[b]);
export const TOKENS = [...ordinary, ...markers.map(({ content }) => content)];
export const TYPES = TOKENS.map((_, id) => (id < ordinary.length ? 1 : 3));

/** The conversion of `tinyFolder()`, with one tensor of `weights` zeros that takes no room on disk. */
export function ggufFile(metadata = {}, { name = "model.gguf", weights = 8 } = {}) {
  const entries = Object.entries({
    "general.architecture": "llama",
    "tokenizer.ggml.tokens": TOKENS,
    "tokenizer.ggml.token_type": TYPES,
    "tokenizer.ggml.merges": model.merges.map((pair) => pair.join(" ")),
    "tokenizer.ggml.eos_token_id": TOKENS.indexOf("<|im_end|>"),
    "tokenizer.chat_template": CHATML,
    ...metadata,
  });
  const values = entries.flatMap(([key, value]) => [packed(key), uint32(typeOf(value)), packed(value)]);
  const tensor = [packed("weight"), uint32(2), uint64(8), uint64(weights / 8), uint32(0), uint64(0)];
  const header = Buffer.concat([
    Buffer.from("GGUF"),
    uint32(3),
    uint64(1),
    uint64(entries.length),
    ...values,
    ...tensor,
  ]);
  const file = join(scratchFolder({ [name]: header }), name);
  truncateSync(file, Math.ceil(header.length / ALIGNMENT) * ALIGNMENT + 4 * weights);
  return file;
}
