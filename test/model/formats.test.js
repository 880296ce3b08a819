import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { TRANSFORMERS_VERSIONS } from "../../src/chat/transformers.ts";
import { HARD_TEXTS } from "../../src/gate/diff/vocabulary.ts";
import { openModel } from "../../src/model/open.ts";
import { corpusPath } from "../support/corpus.js";
import { lacks, references } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { autoTokenizer, ourTokenizer } from "./auto-tokenizer.js";
import { hardTexts } from "./hard-texts.js";
import { added, tinyFolder } from "./tiny-tokenizers.js";

const TEXTS = [
  ...HARD_TEXTS,
  ...hardTexts(60),
  " a<s> b</s>c [X]d <b> <|im_start|>user\n<|im_end|> <tool> <extra_id_1>",
  "  the  ",
];
const REQUESTS = [
  {
    messages: [
      { role: "user", content: "Hello  there" },
      { role: "assistant", content: " it's 12" },
    ],
  },
];

const withFile = (name, bytes, config) =>
  tinyFolder({ "tokenizer.json": undefined, [name]: bytes, "tokenizer_config.json": config });

const WORDS = [
  "th",
  "he",
  "the",
  " t",
  " the",
  "er",
  "re",
  "her",
  "here",
  "12",
  "123",
  "  ",
  "   ",
  "ee",
  "'s",
  "unreachable",
];
const TIKTOKEN = [
  ...Array.from({ length: 256 }, (_, byte) => Buffer.of(byte)),
  ...WORDS.map((word) => Buffer.from(word)),
]
  .map((token, rank) => `${token.toString("base64")} ${rank}\n`)
  .join("");

function convertedFolders() {
  const models = scratchFolder();
  const input = [...HARD_TEXTS, readFileSync(join(import.meta.dirname, "../../docs/tutorial.md"), "utf8")].join("\n");
  execFileSync(references.baselinePython, [join(import.meta.dirname, "train-pieces.py"), models], { input });
  const declared = (id) => ({
    added_tokens_decoder: { 2: added("</s>"), [id]: added("<tool>", { normalized: true }) },
  });
  const bpe = [
    {},
    { add_bos_token: true, legacy: false, ...declared(600) },
    { tokenizer_class: "LlamaTokenizer" },
    { tokenizer_class: "LlamaTokenizer", legacy: true, add_bos_token: true, ...declared(600) },
    { tokenizer_class: "LlamaTokenizer", additional_special_tokens: ["<tool>"] },
    { tokenizer_class: "LlamaTokenizer", extra_special_tokens: {} },
    { tokenizer_class: "CodeLlamaTokenizer" },
    { tokenizer_class: "GemmaTokenizer", add_bos_token: true },
  ];
  const pieces = [
    ...["bpe", "bpe-normalizing"].flatMap((model) => bpe.map((config) => [model, "tokenizer.model", config])),
    ["bpe", "tokenizer.model", declared(5)],
    ["unigram", "tokenizer.model", {}],
    ["unigram", "tokenizer.model", { tokenizer_class: "LlamaTokenizer" }],
    ["unigram", "sentencepiece.bpe.model", { tokenizer_class: "XLMRobertaTokenizer" }],
    ["unigram-t5", "spiece.model", { tokenizer_class: "T5Tokenizer", extra_ids: 3 }],
  ];
  const ranked = [
    ["tokenizer.model", { eos_token: "<|im_end|>", additional_special_tokens: ["<|im_start|>"] }],
    [
      "tiktoken.model",
      { bos_token: "<s>", add_bos_token: true, added_tokens_decoder: { 272: added("<s>"), 275: added("<tool>") } },
    ],
    ["tokenizer.model", { tokenizer_class: "LlamaTokenizer" }],
  ];
  return [
    ...pieces.map(([model, name, config]) => ({
      label: [model, config],
      folder: withFile(name, readFileSync(join(models, model)), config),
    })),
    ...ranked.map(([name, config]) => ({ label: [name, config], folder: withFile(name, TIKTOKEN, config) })),
  ];
}

describe.skipIf(lacks("baselinePython", "python"))("SentencePiece and tiktoken files", () => {
  it.each(TRANSFORMERS_VERSIONS)("give the tokens, ids and masks that transformers %s gives", async (transformers) => {
    const folders = convertedFolders();
    const jobs = folders.map(({ folder }) => ({ folder, texts: TEXTS, requests: REQUESTS }));
    const expected = autoTokenizer(jobs, transformers);
    for (const [index, job] of jobs.entries()) {
      expect.soft(await ourTokenizer(job, transformers), JSON.stringify(folders[index].label)).toEqual(expected[index]);
    }
  });
});

describe("a damaged vocabulary gives no ids, and is named", () => {
  it.each([
    ["tokenizer.model", Buffer.from("\n\u000e\n\u0005<unk"), /tokenizer\.model is truncated/],
    ["tokenizer.model", `${TIKTOKEN}dGg`, /line 273 of tokenizer\.model/],
    ["tekken.json", '{"config": {', /tekken\.json is truncated/],
    ["tekken.json", "{}", /"config" in tekken\.json needs a pattern/],
  ])("%s: %#", async (name, content, reason) => {
    const { files } = await openModel(withFile(name, content, {}));
    expect(files.tokenizer).toMatchObject({ available: false, reason: expect.stringMatching(reason) });
  });
});

describe("tekken.json", () => {
  it.skipIf(lacks("mistralPython"))("gives the ids that mistral-common gives", async () => {
    const texts = [...HARD_TEXTS, ...hardTexts(300)];
    const script = join(import.meta.dirname, "tekkenizer.py");
    const { path, ...expected } = JSON.parse(
      execFileSync(references.mistralPython, [script], { input: JSON.stringify(texts) }),
    );
    const ours = await ourTokenizer({ folder: withFile("tekken.json", readFileSync(path)), texts });
    expect(ours).toMatchObject({ ...expected, specialTokens: { bos_token: "<s>", eos_token: "</s>" } });
  });

  describe.skipIf(lacks("corpus"))("beside tokenizer.json", () => {
    const stored = (twin, name) =>
      JSON.parse(readFileSync(corpusPath("reports/tekken-regex-mismatch", twin, name), "utf8"));
    const disagreeing = async (twin, edit = (tekken) => tekken) => {
      const files = {
        "tokenizer.json": stored(twin, "tokenizer.json"),
        "tekken.json": edit(stored(twin, "tekken.json")),
      };
      return (await openModel(tinyFolder(files))).files.oddities.map(({ key }) => key);
    };

    it("must agree with it in the regex, the special tokens and the vocabulary", async () => {
      expect(await disagreeing("good")).toEqual([]);
      expect(await disagreeing("bad")).toEqual(["pre_tokenizer"]);
      expect(
        await disagreeing("good", (each) => ({ ...each, special_tokens: each.special_tokens.toReversed() })),
      ).toEqual(["added_tokens"]);
      expect(await disagreeing("good", (each) => ({ ...each, vocab: each.vocab.toReversed() }))).toEqual([
        "model.vocab",
      ]);
    });
  });
});
