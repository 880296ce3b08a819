import { ModelFolder } from "../../src/model/model-folder.ts";
import { defineTokenizer } from "../../src/model/tokenizer/definition.ts";
import { EMPTY_HASH, extended } from "../../src/model/tokenizer/hash-table.ts";
import { NativeEncoder, recipeOf } from "../../src/model/tokenizer/native.ts";
import { indexOf, PartialEncoder } from "../../src/model/tokenizer/partial-encoder.ts";
import { readSettings } from "../../src/model/tokenizer/settings.ts";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { corpusModel, corpusTemplateNames, corpusText } from "../support/corpus.js";
import { lacks } from "../support/references.js";
import { byteLevelJson, tinyFolder } from "./tiny-tokenizers.js";

const RUNS = Number(process.env.FUZZ_RUNS ?? 200);

function definitionOf(path) {
  const folder = new ModelFolder(path);
  return defineTokenizer(folder, readSettings(folder));
}

async function encodersOf(path) {
  const definition = definitionOf(path);
  const { addedTokens } = definition.behaviour;
  const recipeWith = (added) => recipeOf(definition.behaviour, added, path);
  const index = await indexOf(definition);
  return {
    index,
    partial: () => new PartialEncoder(recipeWith, addedTokens, index),
    whole: new NativeEncoder(recipeWith(addedTokens), index.wholeTables()),
  };
}

const withModel = (parts) => {
  const file = byteLevelJson();
  return tinyFolder({ "tokenizer.json": { ...file, model: { ...file.model, ...parts(file.model) } } });
};

describe("a part of the vocabulary", () => {
  it.skipIf(lacks("corpus", "tokenizers")).each(["qwen3", "gemma3", "llama3_1", "llama2"])(
    "gives the ids and offsets of the whole: %s",
    async (name) => {
      const { index, partial, whole } = await encodersOf(corpusModel(name));
      const piece = fc.oneof(
        fc.string({ unit: "grapheme" }),
        fc.string({ unit: "binary" }),
        fc.nat(index.size - 1).map((id) => whole.tokenOf(id)),
        fc
          .tuple(fc.constantFrom(" ", "\n", "\t", "=", "0", '"', "\\"), fc.nat(70))
          .map(([unit, count]) => unit.repeat(count)),
        fc.constantFrom("Сәлем, әлем", "你好世界", "<s>", "<|im_end|>", "<end_of_turn>", "<0x41>", "e\u0301"),
      );
      const generated = fc.sample(fc.array(piece), { numRuns: RUNS, seed: 1 }).map((pieces) => pieces.join(""));
      const templates = corpusTemplateNames().filter((_, position) => position % 25 === 0);
      for (const texts of [generated, templates.map((file) => corpusText("templates", file))]) {
        const encoder = partial();
        // Some arrive alone and the rest together, as in a check.
        for (const text of texts.slice(0, 3)) expect(await encoder.encode(text)).toEqual(await whole.encode(text));
        const all = (each) => Promise.all(texts.map(async (text) => JSON.stringify(await each.encode(text))));
        expect(await all(encoder)).toEqual(await all(whole));
      }
      expect(partial().tokenOf(1234)).toBe(whole.tokenOf(1234));
    },
  );

  it("takes in each of many added tokens when a text first holds it", async () => {
    const file = byteLevelJson();
    const flags = { single_word: false, lstrip: false, rstrip: false, special: false };
    const spare = Array.from({ length: 1200 }, (_, number) => ({
      ...flags,
      id: 1000 + number,
      content: `<spare${number}`,
      normalized: number === 7,
      lstrip: number === 30,
    }));
    const { partial, whole } = await encodersOf(
      tinyFolder({ "tokenizer.json": { ...file, added_tokens: [...file.added_tokens, ...spare] } }),
    );
    const encoder = partial();
    expect(await whole.encode("<spare1199")).toHaveLength(1);
    for (const text of ["Hello", "<spare1199", "<spare7 a  <spare30", "<spare11<|im_end|><spare", "<spare1199"])
      expect(await encoder.encode(text)).toEqual(await whole.encode(text));
  });

  it("keeps both of two tokens whose hashes collide", async () => {
    const twins = ["costarring", "liquid"];
    expect(new Set(twins.map((word) => Buffer.from(word).reduce(extended, EMPTY_HASH))).size).toBe(1);
    const { partial, whole } = await encodersOf(
      withModel(({ vocab }) => {
        const size = Object.keys(vocab).length;
        return { ignore_merges: true, vocab: { ...vocab, [twins[0]]: size, [twins[1]]: size + 1 } };
      }),
    );
    for (const word of twins) {
      expect(await whole.encode(word)).toHaveLength(1);
      expect(await partial().encode(word)).toEqual(await whole.encode(word));
    }
  });

  it("is not used for tables that the library might read in its own way", async () => {
    const odd = [
      ({ vocab }) => ({ vocab: { ...vocab, gap: 9999 } }),
      ({ vocab }) => ({ vocab: { ...vocab, again: 0 } }),
      ({ merges }) => ({ merges: [...merges, ["a", "absent"]] }),
      ({ merges }) => ({ merges: [...merges, "H e"] }),
      () => ({ end_of_word_suffix: "</w>" }),
      () => ({ dropout: 0.5 }),
    ];
    expect(await Promise.all(odd.map((parts) => indexOf(definitionOf(withModel(parts)))))).toEqual(
      odd.map(() => undefined),
    );
  });
});
