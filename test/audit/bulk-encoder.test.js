import { openModel } from "../../src/model/open.ts";
import { BulkEncoder } from "../../src/model/tokenizer/bulk-encoder.ts";
import { describe, expect, test } from "vitest";
import { corpusModel } from "../support/corpus.js";
import { lacks } from "../support/references.js";

const PIECES = [
  " ",
  "  ",
  "\n",
  "\n\n",
  "\t",
  "a",
  "the",
  " of the",
  "I'm",
  " 's",
  ". ",
  ",",
  "1234",
  " 7",
  "é",
  "e\u0301",
  "你好",
  " мир",
  "😀",
  "\0",
  "<",
  ">",
  " </b>",
  "▁",
  "Ġ",
  '"',
  "/",
];

describe.skipIf(lacks("corpus", "tokenizers"))("ids put together from stretches and words", () => {
  test.each(["qwen3", "gemma3", "llama3_1", "llama2", "gptoss", "deepseek_v3"])(
    "are those of the whole text: %s",
    async (name) => {
      const { tokenizer } = await openModel(corpusModel(name));
      const added = (await tokenizer.vocabulary()).addedTokens.map(({ content }) => content);
      const pieces = [...PIECES, ...PIECES, ...added.slice(0, 6), ...added.slice(-12)];
      let state = 7;
      const next = () => pieces[(state = (state * 48_271) % 2_147_483_647) % pieces.length];
      const texts = Array.from({ length: 300 }, () => Array.from({ length: 14 }, next).join(""));
      const whole = await Promise.all(texts.map(async (text) => (await tokenizer.tokenize(text)).map(({ id }) => id)));
      const encoder = new BulkEncoder(tokenizer, { much: name === "llama2" });
      const bulk = [...(await encoder.encode(texts.slice(0, 100))), ...(await encoder.encode(texts.slice(100)))];
      await encoder.close();
      expect(bulk.map((stretches) => stretches.flatMap(({ ids }) => [...ids]))).toEqual(whole);
    },
  );
});
