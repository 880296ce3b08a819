import { describe, expect, it } from "vitest";
import { isRefusal } from "../../src/chat/attempt.ts";
import { openModel } from "../../src/model/open.ts";
import { CORPUS_CLOCK, corpusModel, corpusRows } from "../support/corpus.js";
import { lacks } from "../support/references.js";

const MODELS = ["qwen3", "qwen3_training", "gemma3", "llama3_1", "llama2", "gptoss", "deepseek_v3"];
const TYPED_MARKERS = ["control_tokens_in_content", "reasoning_inline"];
const REQUESTS_EACH = 36;

describe.skipIf(lacks("corpus", "tokenizers"))("real tokenizers", () => {
  it.each(MODELS)("%s gives the ids and masks that transformers gave", async (name) => {
    const requests = new Map(corpusRows("requests.jsonl").map((request) => [request.id, request]));
    const rows = corpusRows("tokens.jsonl.gz").filter(({ model }) => model === name);
    expect(rows).toHaveLength(REQUESTS_EACH);
    const model = await openModel(corpusModel(name));
    const options = { now: CORPUS_CLOCK };
    for (const { request: id, ids, assistant_mask: mask, error } of rows) {
      const request = requests.get(id);
      if (error) await expect(model.encode(request, options), id).rejects.toSatisfy(isRefusal);
      else expect(await model.encode(request, options), id).toEqual(ids);
      if (mask) expect(await model.encodeWithMask(request, options), id).toEqual({ ids, mask });
      const isClean = !error && !TYPED_MARKERS.includes(id);
      if (isClean) expect(await model.encode(request, { ...options, plainText: true }), id).toEqual(ids);
    }
    await model.tokenizer.release();
  });
});
