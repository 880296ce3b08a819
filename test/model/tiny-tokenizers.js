// Small tokenizer.json files in the two common styles, and folders that hold them.
import { scratchFolder } from "../support/scratch.js";

export const CHATML =
  "{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.role == 'assistant' %}{% generation %}{{ m.content }}<|im_end|>{% endgeneration %}{% else %}{{ m.content }}<|im_end|>{% endif %}{{ '\\n' }}{% endfor %}";

export const BYTE_LEVEL = { type: "ByteLevel", add_prefix_space: false, trim_offsets: true, use_regex: true };

export const added = (content, flags = {}) => ({
  content,
  single_word: false,
  lstrip: false,
  rstrip: false,
  normalized: false,
  special: true,
  ...flags,
});

const bytes = Array.from({ length: 256 }, (_, byte) => byte);

/** Each word is merged from left to right. */
function bpe(alphabet, words, flags) {
  const pairs = words.flatMap((word) => Array.from(word.slice(1), (next, index) => [word.slice(0, index + 1), next]));
  const merges = [...new Map(pairs.map((pair) => [pair.join(""), pair])).values()];
  const tokens = [...new Set([...alphabet, ...merges.map((pair) => pair.join(""))])];
  return { type: "BPE", ...flags, vocab: Object.fromEntries(tokens.map((token, id) => [token, id])), merges };
}

function tokenizerJson(model, tokens, pipeline) {
  let next = Object.keys(model.vocab).length;
  const numbered = tokens.map((token) => ({ id: model.vocab[token.content] ?? next++, ...token }));
  const unused = { normalizer: null, pre_tokenizer: null, post_processor: null, decoder: null };
  return { version: "1.0", truncation: null, padding: null, added_tokens: numbered, ...unused, ...pipeline, model };
}

const MARKERS = [added("<|endoftext|>"), added("<|im_start|>"), added("<|im_end|>")];

export function byteLevelJson(tokens = MARKERS, pipeline = {}) {
  let spare = 0x100;
  const printable = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  const alphabet = bytes.map((byte) => String.fromCharCode(printable(byte) ? byte : spare++));
  const model = bpe(alphabet, ["Ġworld", "Hello", "user", "123", "ĠĠ", "ĊĊ", "<|", "'S", "Ã©", "eÌ", "Ġa"], {});
  return tokenizerJson(model, tokens, { pre_tokenizer: BYTE_LEVEL, decoder: BYTE_LEVEL, ...pipeline });
}

export function sentencePieceJson(tokens = [added("<unk>"), added("<s>"), added("</s>"), ...MARKERS], pipeline = {}) {
  const fallback = bytes.map((byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);
  const ascii = bytes.slice(33, 127).map((byte) => String.fromCharCode(byte));
  const alphabet = ["<unk>", "<s>", "</s>", ...fallback, "▁", ...ascii];
  const flags = { unk_token: "<unk>", fuse_unk: true, byte_fallback: true };
  const model = bpe(alphabet, ["▁world", "▁Hello", "user", "▁▁", "<|", "<s>", "▁a"], flags);
  const normalizers = [
    { type: "Prepend", prepend: "▁" },
    { type: "Replace", pattern: { String: " " }, content: "▁" },
  ];
  return tokenizerJson(model, tokens, { normalizer: { type: "Sequence", normalizers }, ...pipeline });
}

/** A byte-level ChatML model. In `files`, an object is written as JSON and `undefined` leaves a file out. */
export function tinyFolder(files = {}) {
  const all = {
    "tokenizer.json": byteLevelJson(),
    "tokenizer_config.json": { eos_token: "<|im_end|>" },
    "chat_template.jinja": CHATML,
    ...files,
  };
  const stored = (content) => (content.constructor === Object ? JSON.stringify(content, null, 2) : content);
  const present = Object.entries(all).filter(([, content]) => content !== undefined);
  return scratchFolder(Object.fromEntries(present.map(([name, content]) => [name, stored(content)])));
}

export const LFS_POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 12345\n`;
