import { configUnloadable } from "../../src/checks/contract/rules/config-unloadable.ts";
import { chatml } from "../../src/checks/example.ts";
import { scan } from "../../src/index.ts";
import { openModel } from "../../src/model/open.ts";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ggufFile } from "../model/gguf-file.js";
import { added, byteLevelJson, tinyFolder } from "../model/tiny-tokenizers.js";
import { lacks, references } from "../support/references.js";

async function faults(source) {
  const [model] = (await scan([source])).models;
  expect(model.error).toBeUndefined();
  return model.findings.filter(({ check, status }) => check === "contract" && status !== "note");
}

describe.skipIf(lacks("corpus"))("a public report of a fault in the files", () => {
  const folder = join(references.corpus, "reports");
  const lines = lacks("corpus") ? [] : readFileSync(join(folder, "cases.jsonl"), "utf8").trim().split("\n");
  const sourceOf = (kind, twin) => [join(folder, kind, twin, "model.gguf"), join(folder, kind, twin)].find(existsSync);

  it.each(lines.map((line) => JSON.parse(line)).filter((report) => report.for === "chat"))(
    "is named from its model alone: $kind",
    async ({ kind, word }) => {
      const messages = (await faults(sourceOf(kind, "bad"))).map(({ message }) => message);
      expect(messages).toContainEqual(expect.stringContaining(word));
      expect((await faults(sourceOf(kind, "good"))).map(({ message }) => message)).toEqual([]);
    },
  );
});

describe("a fault in a file is named with its key and the right value", () => {
  const file = byteLevelJson();
  const [first, , end] = file.added_tokens.map(({ id }) => id);
  const STOPS = { "chat_template.jinja": chatml(), "generation_config.json": { eos_token_id: end } };
  const messages = async (files) => (await faults(tinyFolder({ ...STOPS, ...files }))).map(({ message }) => message);
  const [TEXT, END] = [{ Sequence: { id: "A", type_id: 0 } }, { SpecialToken: { id: "end", type_id: 0 } }];
  const processing = (...single) => {
    const special_tokens = { end: { id: "end", ids: [first], tokens: ["<|endoftext|>"] } };
    return {
      "tokenizer.json": {
        ...file,
        post_processor: { type: "TemplateProcessing", single, pair: single, special_tokens },
      },
    };
  };
  const padding = {
    strategy: { Fixed: 64 },
    direction: "Right",
    pad_id: first,
    pad_type_id: 0,
    pad_token: "<|endoftext|>",
  };
  const flagged = (flags) => ({
    "tokenizer.json": byteLevelJson([added("<|endoftext|>"), added("<|im_start|>", flags), added("<|im_end|>")]),
  });

  it.each([
    [
      '"padding" in tokenizer.json pads every text to 64 tokens; set it to null',
      { "tokenizer.json": { ...file, padding } },
    ],
    [
      '"model.dropout" in tokenizer.json skips each merge with a chance of 0.3, so ids are random; set it to null',
      { "tokenizer.json": { ...file, model: { ...file.model, dropout: 0.3 } } },
    ],
    ['"post_processor" in tokenizer.json puts a token such as EOS after', processing(TEXT, END)],
    ["keep only the BOS", processing(END, END, TEXT)],
    [
      `"bos_token_id" in config.json names the id 9000, which is not in the vocabulary; set it to ${first}`,
      { "config.json": { bos_token_id: 9000 }, "tokenizer_config.json": { bos_token: "<|endoftext|>" } },
    ],
    [`"eos_token_id" should have ${end}`, { "generation_config.json": { eos_token_id: [end, 9000] } }],
    [
      `the embedding and "text_config.vocab_size" must be at least ${end + 1}`,
      { "config.json": { text_config: { vocab_size: end } } },
    ],
    [
      'gives "<pad>" the id',
      { "config.json": { vocab_size: end + 1 }, "tokenizer_config.json": { pad_token: "<pad>" } },
    ],
    [`the id 9000, but the tokenizer gives it ${end + 1}`, { "added_tokens.json": { "<|tool|>": 9000 } }],
    ['its "single_word" is true in tokenizer.json; set it to false', flagged({ single_word: true })],
  ])("%s", async (said, files) => {
    expect(await messages(files)).toContainEqual(expect.stringContaining(said));
  });

  it("in a GGUF that adds EOS", async () => {
    const found = await faults(ggufFile({ "tokenizer.ggml.add_eos_token": true }));
    expect(found.map(({ message }) => message)).toContainEqual(expect.stringMatching(/add_eos_token.*set it to false/));
  });

  it("but not for an image's placeholder, which never reaches the embedding", async () => {
    const tokenizer = byteLevelJson([...file.added_tokens.map(({ content }) => added(content)), added("<image>")]);
    const config = { vocab_size: end + 1, image_token_index: end + 1 };
    expect(await messages({ "tokenizer.json": tokenizer, "config.json": config })).toEqual([]);
  });
});

it.skipIf(lacks("python4", "baselinePython"))("says which version of transformers cannot load a config", async () => {
  const each = (name, values, common) => values.map((value) => ({ [name]: { ...common, ...value } }));
  const generic = { tokenizer_class: "PreTrainedTokenizerFast" };
  const variants = [
    ...each(
      "tokenizer_config.json",
      [
        ...[["<|im_start|>"], [], null, { start_token: "<|im_start|>" }, "x"].map((value) => ({
          extra_special_tokens: value,
        })),
        ...[["<|im_start|>"], [{ content: "<a>" }], { a: "<a>" }, null].map((value) => ({
          additional_special_tokens: value,
        })),
        ...[{}, null, { 1: "<a>" }].map((value) => ({ added_tokens_decoder: value })),
        ...["add_special_tokens", "add_tokens", "encode", "decode", "tokenize", "pad"].map((key) => ({ [key]: true })),
        { tokenizer_class: "TokenizersBackend" },
        { padding_side: "left" },
        { padding_side: null },
        { truncation_side: "Left" },
        { model_max_length: "2048" },
        { model_max_length: 1e30 },
      ],
      generic,
    ),
    ...each("generation_config.json", [
      ...[0, 5, null].map((value) => ({ max_new_tokens: value })),
      ...["yes", "never", null].map((value) => ({ early_stopping: value })),
      ...["logits_processor", "stopping_criteria", "prefix_allowed_tokens_fn", "assistant_model", "streamer"].map(
        (key) => ({ [key]: null }),
      ),
      { pad_token_id: [1, 2] },
      { num_return_sequences: 2 },
      { num_return_sequences: 2, do_sample: true },
      { temperature: 0.5 },
    ]),
    ...each(
      "config.json",
      [{}, { pad_token_id: [1] }, { vocab_size: "5" }, { eos_token_id: "x" }, { eos_token_id: [1] }],
      {
        model_type: "llama",
      },
    ),
  ];
  const folders = variants.map((files) => tinyFolder({ "tokenizer_config.json": generic, ...files }));
  const [four, five] = [references.python4, references.baselinePython].map((python) =>
    JSON.parse(
      execFileSync(python, [join(import.meta.dirname, "loads.py")], { input: JSON.stringify(folders), stdio: "pipe" }),
    ),
  );
  for (const [index, folder] of folders.entries()) {
    const [fault] = configUnloadable.inModel({ prober: { renderer: { model: await openModel(folder) } } });
    const refusing = [...(four[index] ? [] : [4]), ...(five[index] ? [] : [5])].join(" and ");
    expect
      .soft(/transformers (.*) cannot/.exec(fault?.message)?.[1] ?? "", JSON.stringify(variants[index]))
      .toBe(refusing);
  }
});
