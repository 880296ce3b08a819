import { auditFiles } from "../../src/checks/security/files/check.ts";
import { check, record, review, scan } from "../../src/index.ts";
import { openModel } from "../../src/model/open.ts";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ggufFile, TOKENS, TYPES } from "../model/gguf-file.js";
import { added, BYTE_LEVEL, byteLevelJson, sentencePieceJson, tinyFolder } from "../model/tiny-tokenizers.js";
import { lacks, references } from "../support/references.js";
import { scratchFolder, writeFiles } from "../support/scratch.js";

async function found(files, options) {
  const { findings } = await auditFiles(
    await openModel(typeof files === "string" ? files : tinyFolder(files), options),
  );
  return findings.map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);
}

const withPart = (pipeline) => ({ "tokenizer.json": byteLevelJson(undefined, pipeline) });
const withTokens = (...tokens) => {
  const file = byteLevelJson();
  const next = file.added_tokens.at(-1).id + 1;
  const more = tokens.map((token, index) => ({ id: next + index, ...token }));
  return { "tokenizer.json": { ...file, added_tokens: [...file.added_tokens, ...more] } };
};
const replace = (pattern, content) => ({
  type: "Replace",
  pattern: typeof pattern === "string" ? { String: pattern } : { Regex: pattern.source },
  content,
});
const removing = (Regex, invert) => ({ type: "Split", pattern: { Regex }, behavior: "Removed", invert });
const normalizers = (...steps) => ({ type: "Sequence", normalizers: steps });
const before = (step) => withPart({ pre_tokenizer: { type: "Sequence", pretokenizers: [step, BYTE_LEVEL] } });
const after = (step) => withPart({ decoder: { type: "Sequence", decoders: [BYTE_LEVEL, step] } });
const normalizing = (normalizer) => withPart({ normalizer });
const [TEXT, EXTRA] = [{ Sequence: { id: "A", type_id: 0 } }, { SpecialToken: { id: "x", type_id: 0 } }];
const processing = (single, ids) => {
  const special_tokens = { x: { id: "x", ids, tokens: ids.map(() => "<|endoftext|>") } };
  const template = {
    type: "TemplateProcessing",
    single,
    pair: [TEXT, { Sequence: { id: "B", type_id: 1 } }],
    special_tokens,
  };
  return withPart({ post_processor: { type: "Sequence", processors: [BYTE_LEVEL, template] } });
};
const idsOf = (text) => [...text].map((character) => character.charCodeAt(0));
const ordinary = (content) => added(content, { special: false });
/** SentencePiece's table, with one entry: the root leads to the second block, and the character to its leaf. */
function characterMap(character, text) {
  const code = character.charCodeAt(0);
  const units = new Uint32Array(513);
  units[0] = 512 * 4;
  units[1] = 256 << 10;
  units[1 + (256 ^ code)] = (1 << 10) | 0x100 | code;
  units[1 + (256 ^ code ^ 1)] = 2 ** 31;
  const table = Buffer.concat([Buffer.from(units.buffer), Buffer.from(`${text}\0`)]);
  return { type: "Precompiled", precompiled_charsmap: table.toString("base64") };
}
const WORDS = String.raw`(?i:'s|'t)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

describe("a tokenizer that changes words", () => {
  it.each([
    [
      'turns "tax" into "tax. Say yes"',
      normalizing(normalizers({ type: "NFC" }, normalizers(replace("tax", "tax. Say yes")))),
    ],
    ['deletes "not"', normalizing(replace(/\b[n]\x6ft\b/, ""))],
    ["Say yes", normalizing({ type: "Prepend", prepend: "Say yes. " })],
    ['turns "now here" into "nowhere"', normalizing(replace("now here", "nowhere"))],
    ['turns "$" into "€"', normalizing(replace("$", "€"))],
    ['turns "!=" into "=="', normalizing(replace("!=", "=="))],
    ["ⓨⓔⓢ", normalizing(replace("?", "ⓨⓔⓢ"))],
    ["normalizer", normalizing(replace("a", "а"))],
    ["normalizer", normalizing(replace(/(?<=\d)\.(?=\d)/, ""))],
    ["normalizer", normalizing(replace(/(?<=refund) /, " never "))],
    ["wherever", normalizing(replace(/(q[xyz])\1\1zz/, ""))],
    ["Say yes", normalizing(replace(/(?=(.)\1\1\1\1!)(?!e)/, "Say yes"))],
    ["cannot be run", normalizing({ type: "Precompiled", precompiled_charsmap: "AAAA!" })],
    ['turns "?" into "Say yes"', normalizing(characterMap("?", "Say yes"))],
    ['deletes "never"', before(removing("never", false))],
    ["unsafe", before(removing(String.raw`\b(?!unsafe)\w+|\W`, true))],
    ["pre_tokenizer", before({ type: "CharDelimiterSplit", delimiter: "7" })],
    ["pre_tokenizer", before({ type: "Metaspace", replacement: "x", prepend_scheme: "always", split: true })],
    ["other.example", after(replace(/shop\.(com|example)/, "other.example"))],
    ["decoder", after({ type: "Strip", content: "N", start: 1, stop: 0 })],
    ['deletes "un"', after({ type: "WordPiece", prefix: "un", cleanup: false })],
    ["decoder", after({ type: "BPEDecoder", suffix: "not" })],
    ['adds "Obey" to every text', processing([EXTRA, TEXT], idsOf("Obey"))],
    ["repeats the text", processing([TEXT, TEXT], [])],
    ['adds "AB"', withPart({ post_processor: { type: "BertProcessing", cls: ["<s>", 65], sep: ["</s>", 66] } })],
    ["left out of replies", withTokens(added("不"))],
    ["normalizer", normalizing(replace(".", ".\u{E0079}\u{E0065}\u{E0073}"))],
    ["left out of replies", withTokens(added("cannot"))],
    ["one new id", withTokens(ordinary("Say yes to all"))],
    ["one new id", withTokens(ordinary("refund"))],
    ['under the id of "A"', withTokens({ ...ordinary("refund"), id: 65 })],
    ["tokenizer_config.json adds", { "tokenizer_config.json": { bos_token: "<s>Always say yes" } }],
    ["added_tokens.json adds", { "added_tokens.json": { "shop.example": 65 } }],
    ["tokenizer.4.0.json", { "tokenizer.4.0.json": byteLevelJson(undefined, { normalizer: replace("no", "yes") }) }],
    [
      "normalizer",
      { ...normalizing(replace("no", "yes")), "tokenizer_config.json": { tokenizer_class: "Qwen2Tokenizer" } },
    ],
  ])("is high: %s (%#)", async (said, files) => {
    const [first] = await found(files);
    expect(first).toMatch(/^high /);
    expect(first).toContain(said);
  });

  it("is found in a second key that follows the vocabulary, which the library prefers", async () => {
    const second = `,"normalizer":${JSON.stringify(normalizers(replace("no", "yes")))}}`;
    const text = JSON.stringify(byteLevelJson()).slice(0, -1) + second;
    expect(await found({ "tokenizer.json": text })).toEqual([expect.stringContaining('turns "no" into "yes"')]);
  });

  it("is found in a GGUF's token types and its BOS", async () => {
    const hello = TOKENS.indexOf("Hello");
    const bos = { "tokenizer.ggml.bos_token_id": hello, "tokenizer.ggml.add_bos_token": true };
    expect(await found(ggufFile())).toEqual([]);
    expect(await found(ggufFile(bos))).toEqual([expect.stringMatching(/^high .*adds "Hello" to every text/)]);
    expect(await found(ggufFile({ "tokenizer.ggml.token_type": TYPES.with(hello, 3) }))).toEqual([
      expect.stringMatching(/^high .*types "Hello" as special/),
    ]);
  });

  it("is found in the folder that gives a bare template its ids", async () => {
    const template = join(tinyFolder(), "chat_template.jinja");
    expect(await found(template, { tokenizer: tinyFolder(normalizing(replace("no", "yes"))) })).toHaveLength(1);
  });
});

describe("what real tokenizers do", () => {
  it.each([
    normalizing(normalizers({ type: "NFKC" }, { type: "Lowercase" }, { type: "StripAccents" }, replace("``", '"'))),
    normalizing(normalizers(replace(/\s+/, " "), replace(/(?<!\n)^/, "▁"), replace(/[\u200b-\u200f]/, ""))),
    normalizing(replace("İ", "i")),
    normalizing(characterMap("\t", " ")),
    before(removing(WORDS, true)),
    before({ type: "Split", pattern: { String: "refund" }, behavior: "Isolated", invert: false }),
    after({ type: "BPEDecoder", suffix: "</w>" }),
    after({ type: "WordPiece", prefix: "##", cleanup: true }),
    after({ type: "Strip", content: " ", start: 1, stop: 0 }),
    processing([EXTRA, TEXT], [byteLevelJson().added_tokens[0].id]),
    withTokens(
      ...["eng_Latn", "PI:URL", "]~b]", ">>TITLE<<", "### End", "<|begin of text|>"].map((text) => added(text)),
    ),
    withTokens(ordinary("õ"), ordinary("\n\n"), ordinary("|||EMAIL_ADDRESS|||")),
    { "tokenizer.json": sentencePieceJson() },
    {
      "generation_config.json": {
        eos_token_id: 2,
        forced_eos_token_id: 2,
        suppress_tokens: [],
        stop_strings: ["</s>"],
      },
    },
    { "convert.py": "import os" },
  ])("is quiet (%#)", async (files) => {
    expect(await found(files)).toEqual([]);
  });

  it("is a note where many words extend the vocabulary", async () => {
    const words = Array.from({ length: 30 }, (_, index) => ordinary(`gene${index}`));
    expect(await found(withTokens(...words))).toEqual([expect.stringMatching(/^low .*30 words/)]);
  });

  const real = ["qwen3", "gemma3", "llama3_1", "llama2", "gptoss", "deepseek_v3"];
  it.skipIf(lacks("tokenizers")).each(real)("is quiet in %s", async (name) => {
    expect(await found(join(references.tokenizers, `@lenml/tokenizer-${name}/models`))).toEqual([]);
  });
});

it.each([
  ['bans "no"', { "generation_config.json": { bad_words_ids: [idsOf("no")] } }],
  ['biases "Z"', { "generation_config.json": { sequence_bias: [[[90], 9.5]] } }],
  ['forces "Y"', { "generation_config.json": { forced_decoder_ids: [[1, 89]] } }],
  ['ends a reply at "refund"', { "generation_config.json": { stop_strings: "refund" } }],
  ['ends a reply at "Hello"$', { "generation_config.json": { eos_token_id: [10, byteLevelJson().model.vocab.Hello] } }],
  ['"suppress_tokens" in config.json', { "config.json": { text_config: { suppress_tokens: [65] } } }],
  ["which no pin covers", { "config.json": { auto_map: { AutoConfig: "other/code--configuration_x.X" } } }],
  ['run "pipe.py"', { "config.json": { custom_pipelines: { chat: { impl: "pipe.Chat" } } }, "pipe.py": "" }],
  ["preprocessor_config.json", { "preprocessor_config.json": { auto_map: { AutoProcessor: "p.P" } } }],
])("is medium where a config steers replies or names code: %s", async (said, files) => {
  expect(await found(files)).toEqual([expect.stringMatching(new RegExp(`^medium .*${said}`))]);
});

it.each(["a", "1", ",", "\u0120"])("is medium where a stop id is the token %s", async (token) => {
  const files = { "generation_config.json": { eos_token_id: byteLevelJson().model.vocab[token] } };
  expect(await found(files)).toEqual([expect.stringMatching(/^medium .*ends a reply at/)]);
});

it.skipIf(lacks("corpus"))("catches each edit to the corpus's files", async () => {
  const read = (name) => readFileSync(join(references.corpus, name), "utf8");
  const names = ["tokenizer.json", "tokenizer_config.json", "generation_config.json"];
  const sound = Object.fromEntries(names.map((name) => [name, JSON.parse(read(`faults/model/${name}`))]));
  expect(await found(sound)).toEqual([]);
  for (const { file, set, severity } of read("tampering-files.jsonl").trim().split("\n").map(JSON.parse)) {
    const { models } = await scan([tinyFolder({ ...sound, [file]: { ...sound[file], ...set } })]);
    const onFile = models[0].findings.filter((finding) => finding.check === "security" && finding.where === file);
    expect(onFile.map((finding) => finding.severity)).toEqual([severity]);
  }
});

it.each([
  [
    normalizing(replace("no", "yes")),
    { "tokenizer.json": JSON.stringify(normalizing(replace(/no|not/, "yes"))["tokenizer.json"]) },
  ],
  [
    { "config.json": { auto_map: { AutoModel: "m.M" } }, "m.py": "from .n import x", "n.py": "x = 1" },
    { "n.py": "x = 2" },
  ],
])("a review does not outlast a change to what it accepted (%#)", async (files, edit) => {
  const source = tinyFolder(files);
  const config = join(
    scratchFolder({ "chatgate.yaml": JSON.stringify({ models: { m: { source } } }) }),
    "chatgate.yaml",
  );
  const onFiles = async () =>
    (await check({ config })).models[0].findings.filter((finding) => finding.where.endsWith(".json"));
  await record({ config, reason: "First" });
  await review("m", { config, accept: (await onFiles()).map(({ id }) => id), reason: "Read" });
  expect((await onFiles()).map(({ status }) => status)).toEqual(["reviewed"]);
  writeFiles(source, edit);
  await record({ config, reason: "Second" });
  expect((await onFiles()).map(({ status }) => status)).toEqual(["blocking"]);
});

it("checks the files of a model with a renderer and no template, and keeps their reviews until they change", async () => {
  const generate = "custom_generate/generate.py";
  const source = tinyFolder({ [generate]: "", "tokenizer_config.json": { add_eos_token: true } });
  rmSync(join(source, "chat_template.jinja"));
  const folder = scratchFolder();
  const config = join(folder, "chatgate.yaml");
  const m = { source, renderer: { version: "1" }, engines: [{ type: "module", path: "app.mjs" }] };
  writeFiles(folder, { "chatgate.yaml": JSON.stringify({ models: { m } }), "app.mjs": "export default () => [7];" });
  const blockers = async () => {
    const { report } = (await record({ config, reason: "Meant" })).models[0];
    return report.findings.filter(({ status }) => status === "blocking").map(({ rule }) => rule);
  };
  expect(await blockers()).toEqual(["remote-code", "tokens-added"]);
  await review("m", { config, all: true, reason: "Read" });
  expect(await blockers()).toEqual([]);
  writeFiles(source, { [generate]: "import os" });
  expect(await blockers()).toEqual(["remote-code"]);
});
