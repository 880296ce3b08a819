// How llama.cpp (build 9222) cuts text into words for each value of `tokenizer.ggml.pre`. This is not always how the
// models' own tokenizers do it: it knows case in ASCII only, and for most values takes no combining mark for a letter.

export interface PreTokenizer {
  /** The first is the one that converters write most. */
  readonly names: readonly [string, ...string[]];
  /** Each cuts the pieces that the one before left. */
  readonly patterns: readonly string[];
  /** A word that is a token is taken whole, whatever the merges say. */
  readonly wholeWords?: true;
  /** It merges characters, with `▁` for a space, where the others merge bytes. */
  readonly characters?: true;
  /** Whether BOS is added where the header does not say; `always` overrules the header. */
  readonly addsBos?: true | "always";
}

const { raw } = String;
const either = (...patterns: string[]): string => patterns.join("|");

const CONTRACTION = "'(?:[sStTmMdD]|[rRvV][eE]|[lL][lL])";
const LEAD = raw`[^\r\n\p{L}\p{N}]?`;
const WORD = raw`${LEAD}\p{L}+`;
const DIGIT = raw`\p{N}`;
const DIGITS = raw`\p{N}{1,3}`;
const SIGNS = raw` ?[^\s\p{L}\p{N}]+`;
const SIGN_LINES = raw`${SIGNS}[\r\n]*`;
const SPACES = raw`\s*[\r\n]+|\s+(?!\S)|\s+`;
const UPPER = raw`[\p{L}&&[^a-z]]`;
const LOWER = raw`[\p{L}&&[^A-Z]]`;
const HAN = raw`\x{3400}-\x{4DBF}\x{4E00}-\x{9FFF}\x{F900}-\x{FAFF}\x{20000}-\x{2A6DF}\x{2A700}-\x{2EBEF}\x{2F800}-\x{2FA1F}`;
const HAN_AND_KANA = raw`[\x{4E00}-\x{9FA5}\x{3040}-\x{30FF}]+`;
/** llama.cpp takes `~` for neither punctuation nor a symbol. */
const MARKS = raw`[\p{P}\p{S}&&[^~]]`;

const GPT2 = raw`'(?:[stmd]|[rv]e|ll)| ?\p{L}+| ?\p{N}+|${SIGNS}|\s+(?!\S)`;
const withNumbers = (numbers: string): string => either(CONTRACTION, WORD, numbers, SIGN_LINES, SPACES);
const byCase = (ending: string, numbers: string): string =>
  either(
    `${LEAD}${UPPER}*${LOWER}+${ending}`,
    `${LEAD}${UPPER}+${LOWER}*${ending}`,
    numbers,
    raw`${SIGNS}[\r\n/]*`,
    SPACES,
  );
const byPunctuation = either(
  raw`[!-/:-@\[-\x60{-~][A-Za-z]+`,
  raw`[^\r\n\p{L}${MARKS}]?[\p{L}\p{M}]+`,
  raw` ?${MARKS}+[\r\n]*`,
  SPACES,
);
const CLAUSE = raw` ?[^(\s|.,!?…。，、।۔،)]+`;
const LINES = raw`[^\n]+|\n+`;

/** What llama.cpp takes where the header names none. */
export const DEFAULT_PRE_TOKENIZER = "default";

export const PRE_TOKENIZERS: readonly PreTokenizer[] = [
  {
    names: [
      "qwen2",
      "deepseek-r1-qwen",
      "kormo",
      "f2llmv2",
      "megrez",
      "stablelm2",
      "hunyuan",
      "solar-open",
      "grok-2",
      "bailingmoe",
      "bailingmoe2",
      "llada-moe",
    ],
    patterns: [withNumbers(DIGIT)],
  },
  {
    names: ["qwen35"],
    patterns: [either(CONTRACTION, raw`${LEAD}[\p{L}\p{M}]+`, DIGIT, raw` ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*`, SPACES)],
  },
  {
    names: ["llama-bpe", "llama3", "llama-v3", "falcon3", "falcon-h1", "pixtral", "midm-2.0", "lfm2", "jina-v5-nano"],
    patterns: [withNumbers(DIGITS)],
    wholeWords: true,
    addsBos: true,
  },
  { names: ["dbrx", "smaug-bpe", "glm4", "chatglm-bpe"], patterns: [withNumbers(DIGITS)] },
  { names: ["gpt-4o", "llama4", "kanana2", "minimax-m2"], patterns: [byCase(`(?:${CONTRACTION})?`, DIGITS)] },
  { names: ["tekken"], patterns: [byCase("", DIGIT)], wholeWords: true, addsBos: true },
  { names: ["deepseek-v3", "hunyuan-dense", "joyai-llm"], patterns: [DIGITS, HAN_AND_KANA, byPunctuation] },
  {
    names: ["kimi-k2"],
    patterns: [either(`[${HAN}]+`, raw`${LEAD}[\p{L}&&[^${HAN}]]+(?:${CONTRACTION})?`, DIGITS, SIGN_LINES, SPACES)],
  },
  {
    names: [
      "gpt-2",
      "phi-2",
      "gigachat",
      "a.x-4.0",
      "mellum",
      "mpt",
      "olmo",
      "jais",
      "trillion",
      "granite-docling",
      "exaone4",
    ],
    patterns: [GPT2],
  },
  {
    names: ["smollm", "starcoder", "refact", "command-r", "codeshell", "exaone", "minerva-7b"],
    patterns: [DIGIT, GPT2],
  },
  { names: ["seed-coder"], patterns: [either(CONTRACTION, WORD, DIGIT, SIGNS, SPACES)] },
  {
    names: ["exaone-moe"],
    patterns: [either(CONTRACTION, raw`${LEAD}\p{L}\p{M}*(?: ?\p{L}\p{M}*)*`, DIGIT, raw`${SIGNS}[\r\n/]?`, SPACES)],
  },
  {
    names: ["tiny_aya"],
    patterns: [
      raw`[^\p{N}]*+\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))|[^\p{N}]+`,
      either(raw`${LEAD}[\p{L}\p{M}]+(?:${CONTRACTION})?`, DIGITS, raw`${SIGNS}[\r\n/]*`, SPACES),
    ],
  },
  {
    names: ["deepseek-coder"],
    patterns: [raw`[\r\n]`, raw`\s?\p{L}+`, raw`\s?\p{P}+`, raw`[[\x{800}-\x{9FA5}\x{AC00}-\x{D7FF}]&&\S]+`, DIGIT],
  },
  { names: ["falcon"], patterns: [raw`[\p{P}$+<=>^~|\x60]+`, GPT2, "[0-9]{3}"] },
  { names: ["bloom", "poro-chat", "gpt3-finnish"], patterns: [CLAUSE] },
  { names: ["viking"], patterns: [CLAUSE, DIGIT] },
  { names: [DEFAULT_PRE_TOKENIZER], patterns: [raw`[\p{P}$+<=>^~|]+`, GPT2, raw`\p{N}+`, "[0-9]{3}"] },
  { names: ["gemma4"], patterns: [LINES], characters: true, addsBos: "always" },
  { names: ["sarvam-moe"], patterns: [LINES], characters: true },
];

/** The additions of Unicode 16, which the library knows and llama.cpp takes for unassigned. */
const TOO_NEW = `897 1B4E-1B4F 1B7F 1C89-1C8A 2427-2429 31E4-31E5 A7CB-A7CD A7DA-A7DC 105C0-105F3 10D40-10D8F
  10EC2-10EFC 11380-113E2 116D0-116E3 11BC0-11BF9 11F5A 13460-143FA 16100-16139 16D40-16D79 18CFF 1CC00-1CEB3
  1E5D0-1E5FF 1F8B2-1F8C1 1FA89-1FA8F 1FABE 1FAC6 1FADC-1FADF 1FAE9 1FBCB-1FBEF`
  .replaceAll(/\w+/g, raw`\x{$&}`)
  .replaceAll(/\s/g, "");

/** The pattern with llama.cpp's idea of each Unicode category. */
export function withOlderUnicode(pattern: string): string {
  return pattern.replaceAll(/\\p\{\w\}/g, `[$&&&[^${TOO_NEW}]]`);
}
