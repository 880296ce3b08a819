import { statSync, truncateSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { openModel } from "../../src/model/open.ts";
import { vocabularyHashes } from "../../src/model/vocabulary-hashes.ts";
import { corpusModel } from "../support/corpus.js";
import { tinyGguf } from "../support/llama-server.js";
import { lacks } from "../support/references.js";
import { ggufFile, TOKENS, TYPES } from "./gguf-file.js";
import { CHATML, LFS_POINTER, tinyFolder } from "./tiny-tokenizers.js";

const request = { messages: [{ role: "user", content: "Hello world" }] };

describe("a GGUF", () => {
  it("gives its templates, special tokens and stop tokens from the header of a 50 GB file", async () => {
    const metadata = {
      "tokenizer.chat_template.tool_use": "\uFEFFtools {{ eos_token }}",
      "tokenizer.chat_templates": ["tool_use"],
      "tokenizer.ggml.eot_token_id": TOKENS.indexOf("Hello"),
      "tokenizer.ggml.add_bos_token": false,
    };
    const model = await openModel(ggufFile(metadata, { weights: 12.5e9 }));
    expect(model.render(request)).toBe("<|im_start|>user\nHello world<|im_end|>\n");
    expect(model.render({ ...request, tools: [] })).toBe("\uFEFFtools <|im_end|>");
    expect(model.files).toMatchObject({
      declaresAddBos: false,
      stopLists: [{ tokens: ["<|im_end|>", "Hello", "<|endoftext|>"] }],
    });
    expect(await model.encode(request)).toEqual(await (await openModel(tinyFolder())).encode(request));
  });

  it("is read from its first shard", async () => {
    const first = ggufFile({}, { name: "m-00001-of-00002.gguf" });
    const second = first.replace("00001-of", "00002-of");
    writeFileSync(second, "");
    expect((await openModel(second)).files).toMatchObject({ path: first, templates: [{ text: CHATML }] });
  });

  it("is refused wherever it is cut", async () => {
    const file = ggufFile();
    for (let size = statSync(file).size - 1; size >= 0; size -= size < 40 ? 3 : 97) {
      truncateSync(file, size);
      await expect(openModel(file), `${size} bytes`).rejects.toThrow(/is truncated/);
    }
  });

  it("is told from a Git LFS pointer and from other files", async () => {
    const file = ggufFile();
    writeFileSync(file, LFS_POINTER);
    await expect(openModel(file)).rejects.toThrow(/Git LFS pointer/);
    writeFileSync(file, "<html>Not found</html>");
    await expect(openModel(file)).rejects.toThrow(/is not a GGUF file/);
  });

  it("pins its vocabulary and its tokenizer settings apart", async () => {
    const hashes = async (metadata) => Object.values((await openModel(ggufFile(metadata))).files.fileHashes);
    const [vocabulary, settings] = await hashes({});
    expect(await hashes({ "general.name": "other" })).toEqual([vocabulary, settings]);
    expect(await hashes({ "tokenizer.ggml.pre": "qwen2" })).toEqual([vocabulary, expect.not.stringMatching(settings)]);
    const retyped = { "tokenizer.ggml.token_type": TYPES.with(0, 3) };
    expect(await hashes(retyped)).toEqual([expect.not.stringMatching(vocabulary), settings]);
  });
});

describe("a GGUF with a tokenizer folder", () => {
  const oddities = async (metadata) =>
    (await openModel(ggufFile(metadata), { tokenizer: tinyFolder() })).files.oddities.map(({ message }) => message);

  it("takes its ids from the folder", async () => {
    const folder = tinyFolder();
    const model = await openModel(ggufFile(), { tokenizer: folder });
    expect(await model.encode(request)).toEqual(await (await openModel(folder)).encode(request));
  });

  it("may be padded", async () => {
    expect(await oddities({ "tokenizer.ggml.tokens": [...TOKENS, "[PAD999]"] })).toEqual([]);
  });

  it.each([
    [{ "tokenizer.ggml.tokens": TOKENS.with(65, "?!") }, /^id 65 is "\?!" in the GGUF but "A" in the tokenizer folder/],
    [
      { "tokenizer.ggml.tokens": TOKENS.slice(0, -1), "tokenizer.ggml.eos_token_id": 0 },
      /is missing in the GGUF but "<\|im_end\|>"/,
    ],
    [{ "tokenizer.ggml.merges": ["H e"] }, /different merges/],
    [{ "tokenizer.ggml.token_type": TYPES.with(-1, 1) }, /types <\|im_end\|> as ordinary text/],
  ])("says how they disagree: %#", async (metadata, message) => {
    expect(await oddities(metadata)).toEqual([expect.stringMatching(message)]);
  });

  it.skipIf(lacks("corpus", "tokenizers", "python"))("agrees with the real folder that it was made from", async () => {
    const folder = corpusModel("qwen3");
    const { files } = await openModel(tinyGguf({ tokenizer: folder, pre: "qwen2" }), { tokenizer: folder });
    expect(files.oddities).toEqual([]);
    expect(vocabularyHashes(files)).toEqual(vocabularyHashes((await openModel(folder)).files));
  });
});
