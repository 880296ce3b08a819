// A model's own tokenizer class keeps the vocabulary and merges of tokenizer.json, and replaces the rest.
import type { Json, JsonObject } from "../../jinja/json.ts";
import type { Settings } from "./settings.ts";
import { PIECE_TYPES, type Piece } from "./formats/sentencepiece-model.ts";

export interface Rebuild {
  readonly normalizer: Json;
  readonly preTokenizer: Json;
  /** A byte-level class can also be built from vocab.json and merges.txt. */
  readonly byteLevel: boolean;
  readonly bpe?: JsonObject;
  /** For a class with a Unigram vocabulary, which keeps the file's precompiled normalizer. */
  readonly unigram?: UnigramClass;
  /** It discards the file's post-processor, and this says whether it then puts BOS first. */
  readonly addsBos?: boolean;
  /** It adds its special tokens once more, which can change how they match. */
  readonly readdsSpecials?: "afresh" | "as-stated";
  /** Text that makes it tokenize in another way, which we do not reproduce. */
  readonly unsupportedText?: string | undefined;
}

interface UnigramClass {
  readonly unknownId: number;
  /** Its own name for a SentencePiece file. */
  readonly file: string;
  /** The vocabulary that it makes of that file's pieces. */
  readonly arranged: (pieces: readonly Piece[]) => readonly Piece[];
  /** Special tokens that it adds unless the config lists its own. */
  readonly extras?: readonly string[];
}

const NFC = { type: "NFC" };
export const SPACE_MARKS = { type: "Replace", pattern: { String: " " }, content: "▁" };
export const BYTE_FALLBACK = { fuse_unk: true, byte_fallback: true };

export const PLAIN_BPE = {
  type: "BPE",
  dropout: null,
  unk_token: null,
  continuing_subword_prefix: null,
  end_of_word_suffix: null,
  fuse_unk: false,
  byte_fallback: false,
  ignore_merges: false,
};

export function isolate(regex: string): JsonObject {
  return { type: "Split", pattern: { Regex: regex }, behavior: "Isolated", invert: false };
}

export function byteLevel(addPrefixSpace: boolean, useRegex: boolean): JsonObject {
  return { type: "ByteLevel", add_prefix_space: addPrefixSpace, trim_offsets: true, use_regex: useRegex };
}

export function sequence(...pretokenizers: readonly Json[]): JsonObject {
  return { type: "Sequence", pretokenizers };
}

function metaspace({ values }: Settings, scheme: "always" | "first"): JsonObject {
  const prepends = values["add_prefix_space"] ?? true;
  return { type: "Metaspace", replacement: "▁", prepend_scheme: prepends ? scheme : "never", split: false };
}

function bytes({ values }: Settings, useRegex = true): JsonObject {
  return byteLevel(values["add_prefix_space"] === true, useRegex);
}

function qwen(settings: Settings, letters: string): Rebuild {
  const words = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?[${letters}]+|\p{N}| ?[^\s${letters}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
  return { normalizer: NFC, preTokenizer: sequence(isolate(words), bytes(settings, false)), byteLevel: true };
}

function gpt2(settings: Settings): Rebuild {
  return { normalizer: null, preTokenizer: bytes(settings), byteLevel: true };
}

function withUnknown({ named }: Settings): JsonObject {
  return { ...BYTE_FALLBACK, unk_token: named.get("unk_token")?.content ?? "None" };
}

const unscored = (text: string): Piece => ({ text, score: 0, type: PIECE_TYPES.normal });

function byWhitespace(unigram: UnigramClass, addsBos: boolean, addsSpace = true): Rebuild {
  const marks = { type: "Metaspace", replacement: "▁", prepend_scheme: addsSpace ? "always" : "never", split: true };
  const preTokenizer = sequence({ type: "WhitespaceSplit" }, marks);
  return { normalizer: null, preTokenizer, byteLevel: false, unigram, addsBos };
}

const MOST_SENTINELS = 100_000;

function t5({ values: { extra_ids: count } }: Settings): Rebuild {
  const length = typeof count === "number" ? Math.min(count, MOST_SENTINELS) : 100;
  const extras = Array.from({ length }, (_, index) => `<extra_id_${index}>`);
  const arranged = (pieces: readonly Piece[]): Piece[] => [...pieces, ...extras.toReversed().map(unscored)];
  return byWhitespace({ unknownId: 2, file: "spiece.model", arranged, extras }, false);
}

function xlmRoberta({ values, named }: Settings): Rebuild {
  const tokens = (...kinds: string[]): Piece[] =>
    kinds.map((kind) => unscored(named.get(`${kind}_token`)?.content ?? ""));
  const arranged = (pieces: readonly Piece[]): Piece[] => [
    ...tokens("bos", "pad", "eos", "unk"),
    ...pieces.slice(3),
    ...tokens("mask"),
  ];
  return byWhitespace(
    { unknownId: 3, file: "sentencepiece.bpe.model", arranged },
    true,
    Boolean(values["add_prefix_space"] ?? true),
  );
}

export const REBUILDS: Readonly<Record<string, (settings: Settings) => Rebuild>> = {
  LlamaTokenizer: (settings) => ({
    normalizer: null,
    preTokenizer: metaspace(settings, settings.values["legacy"] ? "always" : "first"),
    byteLevel: false,
    bpe: BYTE_FALLBACK,
  }),
  CodeLlamaTokenizer: (settings) => ({
    normalizer: null,
    preTokenizer: metaspace(settings, "first"),
    byteLevel: false,
    bpe: withUnknown(settings),
    addsBos: true,
    unsupportedText: settings.named.get("fill_token")?.content,
  }),
  GemmaTokenizer: (settings) => ({
    normalizer: SPACE_MARKS,
    preTokenizer: { type: "Split", pattern: { String: " " }, behavior: "MergedWithPrevious", invert: false },
    byteLevel: false,
    bpe: withUnknown(settings),
  }),
  Qwen2Tokenizer: (settings) => ({ ...qwen(settings, String.raw`\p{L}`), readdsSpecials: "afresh" }),
  Qwen3_5Tokenizer: (settings) => qwen(settings, String.raw`\p{L}\p{M}`),
  T5Tokenizer: t5,
  XLMRobertaTokenizer: xlmRoberta,
  GPT2Tokenizer: gpt2,
  CodeGenTokenizer: gpt2,
  GPTNeoXTokenizer: (settings) => ({ ...gpt2(settings), normalizer: NFC, addsBos: false }),
  CohereTokenizer: (settings) => ({
    normalizer: NFC,
    preTokenizer: sequence({ type: "Digits", individual_digits: true }, bytes(settings)),
    byteLevel: true,
    readdsSpecials: "as-stated",
  }),
};
