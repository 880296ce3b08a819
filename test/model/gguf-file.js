import { truncateSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../support/scratch.js";
import { byteLevelJson, CHATML } from "./tiny-tokenizers.js";

const [UINT32, INT32, FLOAT32, BOOL, STRING, ARRAY] = [4, 5, 6, 7, 8, 9];
const ALIGNMENT = 32;

const uint32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const uint64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const typeOf = (value) => ({ number: UINT32, boolean: BOOL, string: STRING, object: ARRAY })[typeof value];

function packed(value) {
  if (typeof value === "number") return uint32(value);
  if (typeof value === "boolean") return Buffer.of(Number(value));
  if (typeof value === "string") return Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]);
  if (typeof value[0] === "string")
    return Buffer.concat([uint32(STRING), uint64(value.length)].concat(value.map(packed)));
  const [type, numbers] = value instanceof Float32Array ? [FLOAT32, value] : [INT32, Int32Array.from(value)];
  return Buffer.concat([uint32(type), uint64(value.length), Buffer.from(numbers.buffer)]);
}

const { model, added_tokens: markers } = byteLevelJson();
const ordinary = Object.keys(model.vocab).toSorted((a, b) => model.vocab[a] - model.vocab[b]);
export const TOKENS = [...ordinary, ...markers.map(({ content }) => content)];
export const TYPES = TOKENS.map((_, id) => (id < ordinary.length ? 1 : 3));

/** The tables of a tokenizer.json as a converter writes them. A SentencePiece token scores by its first merge. */
export function conversionOf({ model: { vocab, merges, byte_fallback: isScored }, added_tokens: added }) {
  const [tokens, types] = [[], []];
  for (const [token, id] of Object.entries(vocab)) [tokens[id], types[id]] = [token, /^<0x..>$/.test(token) ? 6 : 1];
  for (const { id, content, special } of added) {
    [tokens[id], types[id]] = special ? [content, 3] : [content.replaceAll("▁", " "), 4];
  }
  const pairs = merges.map((merge) => (typeof merge === "string" ? merge.split(" ") : merge));
  const ranks = new Map(pairs.map((pair, rank) => [pair.join(""), rank]).toReversed());
  return {
    "tokenizer.ggml.model": isScored ? "llama" : "gpt2",
    "tokenizer.ggml.tokens": Array.from(tokens, (token, id) => token ?? `[PAD${id}]`),
    "tokenizer.ggml.token_type": Array.from(types, (type) => type ?? 5),
    "tokenizer.ggml.merges": isScored ? undefined : pairs.map((pair) => pair.join(" ")),
    "tokenizer.ggml.scores": isScored ? Float32Array.from(tokens, (token) => -(ranks.get(token) ?? 0)) : undefined,
  };
}

/** The conversion of `tinyFolder()`, with one tensor of `weights` zeros that takes no room on disk. */
export function ggufFile(metadata = {}, { name = "model.gguf", weights = 8 } = {}) {
  const entries = Object.entries({
    "general.architecture": "llama",
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": "gpt-2",
    "tokenizer.ggml.tokens": TOKENS,
    "tokenizer.ggml.token_type": TYPES,
    "tokenizer.ggml.merges": model.merges.map((pair) => pair.join(" ")),
    "tokenizer.ggml.eos_token_id": TOKENS.indexOf("<|im_end|>"),
    "tokenizer.chat_template": CHATML,
    ...metadata,
  }).filter(([, value]) => value !== undefined);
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
