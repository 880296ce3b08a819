import { HARD_TEXTS } from "../../src/gate/diff/vocabulary.ts";
import { add, diff } from "../../src/index.ts";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { conversionOf, ggufFile, TOKENS, TYPES } from "../model/gguf-file.js";
import { added, byteLevelJson, sentencePieceJson, tinyFolder } from "../model/tiny-tokenizers.js";
import { scratchFolder } from "../support/scratch.js";

const MARKERS = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"].map((content) => added(content));

function folderOf(json, config = {}) {
  const eos = json.added_tokens.find(({ content }) => content === "<|im_end|>").id;
  return tinyFolder({
    "tokenizer.json": json,
    "tokenizer_config.json": { eos_token: "<|im_end|>", ...config },
    "generation_config.json": { eos_token_id: eos },
  });
}

const qwenFolder = () => folderOf(byteLevelJson(), { tokenizer_class: "Qwen2Tokenizer" });
const withPre = (pre, more) => ggufFile({ "tokenizer.ggml.pre": pre, "tokenizer.ggml.add_bos_token": false, ...more });
const unavoidable = ({ remarks }) => remarks.filter((remark) => remark.includes("no setting of the GGUF"));

describe("a conversion", () => {
  test("passes when it is faithful, with a note on the normalization that llama.cpp skips", async () => {
    const report = await diff(qwenFolder(), withPre("qwen2"));
    expect(report).toMatchObject({ ok: true, ids: [], skipped: [] });
    expect(unavoidable(report)).toEqual([expect.stringMatching(/skips the folder's NFC normalization/)]);
  });

  test.each(["gpt-2", "llama-bpe", undefined])(
    "fails with the pre-tokenizer %s, and names the right one",
    async (pre) => {
      const { ok, facts, ids } = await diff(qwenFolder(), withPre(pre));
      expect(ok).toBe(false);
      expect(facts).toEqual([
        { name: "tokenizer.ggml.pre", old: '"qwen2" (fits the folder)', new: JSON.stringify(pre) ?? "unset" },
      ]);
      expect(ids[0].differences[0].message).toMatch(/^token \d+: expected \[.+\], got \[.+\], at "/);
    },
  );

  test("is judged by its own ids though the config gives it a tokenizer folder", async () => {
    const [folder, config] = [qwenFolder(), join(scratchFolder({ "chatgate.yaml": "version: 1\n" }), "chatgate.yaml")];
    await add("wrong", withPre("gpt-2"), { config, tokenizer: folder });
    expect((await diff("wrong", folder, { config })).facts).toMatchObject([
      { name: "tokenizer.ggml.pre", old: '"gpt-2"' },
    ]);
  });

  test("fails when a marker is typed as text", async () => {
    const types = TYPES.with(TOKENS.indexOf("<|im_start|>"), 1);
    const { facts, ids } = await diff(qwenFolder(), withPre("qwen2", { "tokenizer.ggml.token_type": types }));
    expect(facts).toMatchObject([{ name: "tokenizer.ggml.token_type", new: '"<|im_start|>" is ordinary text' }]);
    expect(ids).toHaveLength(1);
  });

  test("fails when a marker is spelt with a space for its ▁", async () => {
    const json = byteLevelJson([...MARKERS, added("<tool▁call>", { special: false })]);
    const { facts } = await diff(folderOf(json), withPre("gpt-2", conversionOf(json)));
    expect(facts).toMatchObject([{ new: '"<tool▁call>" is ordinary text' }]);
  });

  test("is not excused where no pre-tokenizer cuts plain text as the folder does", async () => {
    const letters = { type: "Split", pattern: { Regex: "." }, behavior: "Isolated", invert: false };
    const json = byteLevelJson();
    const folder = folderOf({
      ...json,
      pre_tokenizer: { type: "Sequence", pretokenizers: [letters, json.pre_tokenizer] },
    });
    expect((await diff(folder, withPre("gpt-2"))).ok).toBe(false);
  });

  test("has a note for a marker that swallows spaces, which a header cannot say", async () => {
    const report = await diff(
      folderOf(byteLevelJson(MARKERS.with(2, added("<|im_end|>", { rstrip: true })))),
      withPre("gpt-2"),
    );
    expect([report.ok, unavoidable(report)]).toEqual([true, [expect.stringMatching(/spaces beside a marker/)]]);
  });
});

describe("a SentencePiece conversion", () => {
  const json = sentencePieceJson([]);
  // Which of these two outranks the other shows in "three".
  for (const pair of [
    ["t", "h"],
    ["h", "r"],
  ]) {
    json.model.vocab[pair.join("")] = Object.keys(json.model.vocab).length;
    json.model.merges.push(pair);
  }
  json.added_tokens = [added("<unk>"), added("<s>"), added("</s>"), ...MARKERS].map((token, index) => ({
    id: json.model.vocab[token.content] ?? Object.keys(json.model.vocab).length + index - 3,
    ...token,
  }));
  const header = {
    ...conversionOf(json),
    "tokenizer.ggml.eos_token_id": json.added_tokens.at(-1).id,
    "tokenizer.ggml.add_bos_token": false,
  };
  const compared = (more) => diff(folderOf(json), ggufFile({ ...header, ...more }));

  test("passes when it is faithful", async () => {
    expect(await compared({})).toMatchObject({ ok: true });
  });

  test("fails without the space that the folder puts first", async () => {
    const { facts } = await compared({ "tokenizer.ggml.add_space_prefix": false });
    expect(facts).toEqual([{ name: "tokenizer.ggml.add_space_prefix", old: "true (fits the folder)", new: "false" }]);
  });

  test("fails with other scores", async () => {
    const scores = header["tokenizer.ggml.scores"].with(json.model.vocab.hr, 1);
    expect(await compared({ "tokenizer.ggml.scores": scores })).toMatchObject({ ok: false, facts: [] });
  });
});

test("two GGUFs show where their pre-tokenizers part", async () => {
  const { ok, ids } = await diff(withPre("qwen2"), withPre("llama-bpe"));
  expect(ok).toBe(false);
  expect(ids[0].differences.map(({ request }) => request.messages[0].content)).toContain(HARD_TEXTS[0]);
});
