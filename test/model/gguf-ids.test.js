import { PRE_TOKENIZERS } from "../../src/model/gguf/pre-tokenizers.ts";
import { openModel } from "../../src/model/open.ts";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { corpusModel } from "../support/corpus.js";
import { lacks } from "../support/references.js";
import { conversionOf, ggufFile, TOKENS } from "./gguf-file.js";
import { ATOMS, hardTexts, seeded } from "./hard-texts.js";
import { llamaTokenize, partings } from "./llama-tokenize.js";
import { sentencePieceJson } from "./tiny-tokenizers.js";

const MARKER = "<|im_start|>";

/** Any two characters merge, in a random order, so nearly every cut between words shows in the ids. */
function pairVocabulary(bytewise) {
  const spelt = (character) =>
    bytewise ? Array.from(Buffer.from(character), (byte) => TOKENS[byte]) : [character.replace(" ", "▁")];
  const parts = [...new Set(ATOMS.join(""))].map(spelt);
  const within = parts.flatMap((part) => part.slice(1).map((next, at) => [part.slice(0, at + 1).join(""), next]));
  const characters = parts.map((part) => part.join(""));
  const random = seeded(2);
  const pairs = characters.flatMap((left) => characters.map((right) => ({ pair: [left, right], order: random() })));
  const merges = [...within, ...pairs.toSorted((a, b) => a.order - b.order).map(({ pair }) => pair)];
  const unmerged = ["123", "Aba"];
  const alphabet = bytewise ? TOKENS.slice(0, 256) : characters;
  const tokens = [...new Set([...alphabet, ...merges.map((pair) => pair.join("")), ...unmerged]), "<s>", MARKER];
  return {
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.token_type": tokens.map((_, id) => (id < tokens.length - 2 ? 1 : 3)),
    "tokenizer.ggml.merges": merges.map((pair) => pair.join(" ")),
    "tokenizer.ggml.bos_token_id": tokens.length - 2,
  };
}

const prefixIds = async (file) => (await (await openModel(file)).tokenizer.vocabulary()).prefixIds;

describe.skipIf(lacks("llamaServer"))("the ids of a GGUF alone are llama-tokenize's", () => {
  const texts = hardTexts(600);
  const vocabularies = { bytes: pairVocabulary(true), characters: pairVocabulary(false) };
  // Another name for the same pre-tokenizer needs only enough text to tell it from the rest.
  const named = PRE_TOKENIZERS.flatMap(({ names, characters }) =>
    names.map((name, index) => [name, characters, index === 0 ? texts : texts.slice(0, 120)]),
  );

  it.each(named)("with the pre-tokenizer %s", async (name, characters, some) => {
    const file = ggufFile({ ...vocabularies[characters ? "characters" : "bytes"], "tokenizer.ggml.pre": name });
    expect(await partings(file, some, MARKER)).toEqual([]);
    expect(await prefixIds(file)).toEqual(llamaTokenize(file, MARKER, { bos: true }).slice(0, -1));
  });

  it.each([
    ["no pre-tokenizer and no BOS id", { "tokenizer.ggml.pre": undefined, "tokenizer.ggml.add_bos_token": true }],
    ["a BOS id past the end", { "tokenizer.ggml.pre": "llama-bpe", "tokenizer.ggml.bos_token_id": 9999 }],
    ["a merge twice, and one that makes no token", { "tokenizer.ggml.merges": ["H e", "e l", "H e", "Hel x"] }],
    ["stop tokens typed as text", { "tokenizer.ggml.token_type": TOKENS.map((token) => (token === MARKER ? 4 : 1)) }],
  ])("with %s", async (_, metadata) => {
    const file = ggufFile(metadata);
    expect(await partings(file, ["Hello  world 123<|im_end|>\n", "<|endoftext|>'S"], MARKER)).toEqual([]);
    expect(await prefixIds(file)).toEqual(llamaTokenize(file, MARKER, { bos: true }).slice(0, -1));
  });

  it.each([{}, { "tokenizer.ggml.add_space_prefix": false }, { "general.name": "Phi3 mini" }])(
    "with SentencePiece and %j",
    async (metadata) => {
      const file = ggufFile({ ...conversionOf(sentencePieceJson()), ...metadata });
      const atoms = [" ", "  ", "\n", "Hello", " world", "user", "<s>", "</s>", "<|im_end|>", "<", "é", "▁", "a"];
      expect(await partings(file, hardTexts(500, atoms), MARKER)).toEqual([]);
      expect(await prefixIds(file)).toEqual(llamaTokenize(file, MARKER, { bos: true }).slice(0, -1));
    },
  );

  it.skipIf(lacks("corpus", "tokenizers")).each([
    ["qwen3", { "tokenizer.ggml.pre": "qwen2" }, MARKER],
    ["llama2", {}, "<s>"],
  ])("with the real vocabulary of %s", async (name, metadata, marker) => {
    const json = JSON.parse(readFileSync(join(corpusModel(name), "tokenizer.json"), "utf8"));
    const runs = [" ", "\n", "\t", "=", "-"].flatMap((each) => [3, 17, 33, 70].map((n) => `a${each.repeat(n)}b`));
    const all = [
      ...hardTexts(300),
      ...runs,
      "\uFEFFusing </s> <b>",
      readFileSync(import.meta.filename, "utf8").replaceAll(marker, ""),
    ];
    expect(await partings(ggufFile({ ...conversionOf(json), ...metadata }), all, marker)).toEqual([]);
  });
});

describe("a GGUF whose ids cannot be computed", () => {
  it.each([
    [{ "tokenizer.ggml.pre": "kestrel" }, /pre-tokenizer "kestrel" \(tokenizer\.ggml\.pre\)/],
    [{ "tokenizer.ggml.model": "rwkv" }, /kind of tokenizer "rwkv"/],
    [{ "tokenizer.ggml.merges": undefined }, /has no tokenizer\.ggml\.merges/],
    [
      { "tokenizer.ggml.model": "llama", "tokenizer.ggml.tokens": ["a", "b", "c", "ab", "bc"] },
      /ranks "ab" and "bc" alike/,
    ],
  ])("is refused by name: %#", async (metadata, message) => {
    const model = await openModel(ggufFile(metadata));
    await expect(model.encode({ messages: [{ role: "user", content: "Hi" }] })).rejects.toThrow(message);
  });
});
