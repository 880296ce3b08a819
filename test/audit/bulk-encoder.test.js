import { openModel } from "../../src/model/open.ts";
import { BulkEncoder } from "../../src/model/tokenizer/bulk-encoder.ts";
import { StretchEncoder } from "../../src/model/tokenizer/stretch-encoder.ts";
import { WordCuts } from "../../src/model/tokenizer/word-cuts.ts";
import { describe, expect, test } from "vitest";
import { added, BYTE_LEVEL, byteLevelJson, sentencePieceJson, tinyFolder } from "../model/tiny-tokenizers.js";
import { corpusModel } from "../support/corpus.js";
import { lacks } from "../support/references.js";

const PIECES = [
  ..." |  |\n|\n\n|\t|\r\n|\u00a0|\0".split("|"),
  ..."a|q|the| of the| world|Hello|I'm| 's|'s|fooBar|1234| 7".split("|"),
  ...'. |.|,|(|_|=|-|<|>| </b>|▁|Ġ|"|/|\\'.split("|"),
  ..."é|e\u0301|你好|한국어| мир|😀".split("|"),
];

/** Texts that mix the pieces with the tokenizer's own added tokens, and the ids of each as a whole. */
async function sampled(tokenizer) {
  const tokens = (await tokenizer.vocabulary()).addedTokens.map(({ content }) => content);
  const pieces = [...PIECES, ...PIECES, ...tokens.slice(0, 6), ...tokens.slice(-12)];
  let state = 7;
  const next = () => pieces[(state = (state * 48_271) % 2_147_483_647) % pieces.length];
  const texts = Array.from({ length: 300 }, () => Array.from({ length: 14 }, next).join(""));
  return { texts, whole: await Promise.all(texts.map((text) => tokenizer.ids(text))) };
}

async function inWords(tokenizer, texts) {
  const encoder = await StretchEncoder.open(tokenizer.definition(), tokenizer, { inWords: true });
  const { ids, lengths } = await encoder.encode(texts);
  let at = 0;
  return lengths.map((length) => [...ids.subarray(at, (at += length))]);
}

const tiny = async (json) => (await openModel(tinyFolder({ "tokenizer.json": json }))).tokenizer;
const FUSSY = [
  added("<|im_end|>", { rstrip: true }),
  added("[l]", { lstrip: true }),
  added("the", { single_word: true, rstrip: true }),
  added("a.q", { normalized: true, special: false }),
];
const inFours = { type: "Split", pattern: { Regex: ".{4}" }, behavior: "Isolated", invert: false };
const metaspace = { type: "Metaspace", replacement: "▁", prepend_scheme: "first", split: false };

describe("ids put together from stretches and words are those of the whole text", () => {
  test.skipIf(lacks("corpus", "tokenizers")).each(["qwen3", "gemma3", "llama3_1", "llama2", "gptoss", "deepseek_v3"])(
    "%s",
    async (name) => {
      const { tokenizer } = await openModel(corpusModel(name));
      const { texts, whole } = await sampled(tokenizer);
      expect(WordCuts.of(tokenizer.definition()).next("the world", 0)).toBe(3);
      expect(await inWords(tokenizer, texts)).toEqual(whole);
    },
  );

  test.each([
    ["fussy added tokens", byteLevelJson(FUSSY)],
    ["a prefix space", byteLevelJson(undefined, { pre_tokenizer: { ...BYTE_LEVEL, add_prefix_space: true } })],
    [
      "a pre-tokenizer that counts",
      byteLevelJson(undefined, {
        pre_tokenizer: { type: "Sequence", pretokenizers: [inFours, { ...BYTE_LEVEL, add_prefix_space: true }] },
      }),
    ],
    ["Metaspace", sentencePieceJson(undefined, { normalizer: null, pre_tokenizer: metaspace })],
  ])("with %s", async (_, json) => {
    const tokenizer = await tiny(json);
    const { texts, whole } = await sampled(tokenizer);
    expect(await inWords(tokenizer, texts)).toEqual(whole);
  });

  test.each([false, true])("over several calls, on another thread: %s", async (much) => {
    const tokenizer = await tiny(byteLevelJson());
    const { texts, whole } = await sampled(tokenizer);
    const encoder = new BulkEncoder(tokenizer, { much });
    // The calls overlap, and each starts with texts that the one before is still encoding.
    const parts = (list) => [list.slice(0, 100), list.slice(50, 200), list.slice(150), list.slice(-1)];
    const calls = await Promise.all(parts(texts).map((part) => encoder.encode(part)));
    await encoder.close();
    expect(calls.map((call) => call.map((ids) => [...ids]))).toEqual(parts(whole));
  });
});
