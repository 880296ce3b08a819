import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { TRANSFORMERS_VERSIONS } from "../../src/chat/transformers.ts";
import { lacks } from "../support/references.js";
import { autoTokenizer, ourTokenizer } from "./auto-tokenizer.js";
import { BYTE_LEVEL, byteLevelJson, sentencePieceJson, tinyFolder } from "./tiny-tokenizers.js";

const RUNS = Number(process.env.FUZZ_RUNS ?? 300);
const SEED = Number(process.env.FUZZ_SEED ?? 1);

const SPELLINGS = [
  "<s>",
  "</s>",
  "<unk>",
  "<|endoftext|>",
  "<|im_start|>",
  "<|im_end|>",
  "<pad>",
  "[X]",
  "Hello",
  "  ",
];
const TEXTS = [
  SPELLINGS.join(""),
  SPELLINGS.join(" a "),
  ` Hello world${SPELLINGS.join("\n")}`,
  "Hello  world IT'S 123 e\u0301é 你好 🙂\n\n a",
  "<bos><eos><mask><|padding|><PAD><BOS_TOKEN> <PRE> <EOT>",
];
const REQUESTS = [
  {
    messages: [
      { role: "user", content: "🙂 Hello" },
      { role: "assistant", content: " world 你 " },
      { role: "assistant", content: "a" },
    ],
  },
];

const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const rarely = (arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 5 }, { arbitrary, weight: 1 });
const flag = fc.constantFrom(false, false, true);
const spelling = fc.constantFrom(...SPELLINGS);
const flags = { single_word: flag, lstrip: flag, rstrip: flag, normalized: flag };
const rule = fc.record({ content: spelling, ...flags, special: fc.boolean() });
const rules = fc.uniqueArray(rule, { selector: ({ content }) => content, maxLength: 6 });
const typed = rule.map((token) => ({ __type: "AddedToken", ...token }));

function specialTokens(object) {
  const value = fc.oneof(spelling, spelling, object, fc.constant(null));
  const list = fc.array(spelling, { maxLength: 3 });
  return {
    bos_token: optional(value),
    eos_token: optional(value),
    pad_token: rarely(value),
    unk_token: rarely(fc.constant("<unk>")),
    image_token: rarely(value),
    additional_special_tokens: rarely(list),
    extra_special_tokens: rarely(fc.oneof(list, fc.constant({}), fc.record({ boi_token: spelling }))),
  };
}

const className = fc.constantFrom(
  ...[
    "Llama",
    "CodeLlama",
    "Gemma",
    "Qwen2",
    "Qwen3_5",
    "GPT2",
    "CodeGen",
    "GPTNeoX",
    "Cohere",
    "Bloom",
    "PreTrained",
    "Unheard",
  ].flatMap((name) => [`${name}Tokenizer`, `${name}TokenizerFast`]),
  "TokenizersBackend",
);
const modelType = fc.constantFrom("llama", "qwen2", "qwen3", "gemma3_text", "mistral", "phi3", "gpt_neox", "unheard");
const bosFirst = {
  type: "TemplateProcessing",
  single: [{ SpecialToken: { id: "<s>", type_id: 0 } }, { Sequence: { id: "A", type_id: 0 } }],
  pair: [{ Sequence: { id: "A", type_id: 0 } }, { Sequence: { id: "B", type_id: 1 } }],
  special_tokens: { "<s>": { id: "<s>", ids: [1], tokens: ["<s>"] } },
};
const padding = { strategy: { Fixed: 99 }, direction: "Right", pad_id: 0, pad_type_id: 0, pad_token: "[X]" };
const pipeline = fc.record({
  post_processor: fc.constantFrom(null, BYTE_LEVEL, bosFirst),
  padding: rarely(fc.constant(padding)).map((value) => value ?? null),
  truncation: fc.constantFrom(null, { direction: "Right", max_length: 3, strategy: "LongestFirst", stride: 0 }),
});
const numbered = (tokens) => tokens.map((token, index) => [400 + 2 * index, token]);

const folders = fc.record({
  "tokenizer.json": fc
    .tuple(fc.constantFrom(byteLevelJson, sentencePieceJson), rules, pipeline)
    .map(([build, tokens, parts]) => build(tokens, parts)),
  "tokenizer_config.json": fc.record({
    tokenizer_class: fc.option(className, { nil: undefined }),
    added_tokens_decoder: optional(rules.map((tokens) => Object.fromEntries(numbered(tokens)))),
    legacy: rarely(fc.boolean()),
    add_prefix_space: rarely(fc.boolean()),
    add_bos_token: rarely(fc.boolean()),
    split_special_tokens: rarely(fc.boolean()),
    ...specialTokens(typed),
  }),
  "special_tokens_map.json": optional(fc.record(specialTokens(fc.record({ content: spelling, ...flags })))),
  "added_tokens.json": rarely(
    fc.uniqueArray(spelling).map((tokens) => Object.fromEntries(numbered(tokens).map(([id, token]) => [token, id]))),
  ),
  "config.json": optional(fc.record({ model_type: modelType, tokenizer_class: rarely(className) })),
});

describe.skipIf(lacks("baselinePython", "python"))("generated folders", () => {
  it.each(TRANSFORMERS_VERSIONS)("give the tokens, ids and masks that transformers %s gives", async (transformers) => {
    const samples = fc
      .sample(folders, { numRuns: RUNS, seed: SEED, unbiased: true })
      .map((files) => JSON.parse(JSON.stringify(files)));
    const jobs = samples.map((files) => ({ folder: tinyFolder(files), texts: TEXTS, requests: REQUESTS }));
    const expected = autoTokenizer(jobs, transformers);
    const loadable = [...jobs.keys()].filter((index) => !expected[index].error);
    expect(loadable.length).toBeGreaterThan(RUNS * 0.8);
    for (const index of loadable) {
      const { model: _, ...file } = samples[index]["tokenizer.json"];
      const layout = JSON.stringify({ ...samples[index], "tokenizer.json": file });
      expect(await ourTokenizer(jobs[index], transformers), layout).toEqual(expected[index]);
    }
  });
});
