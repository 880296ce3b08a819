import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { add, check, loadModel, render, scan } from "../../src/index.ts";
import { scratchFolder } from "../support/scratch.js";
import { lacks } from "../support/references.js";
import { autoTokenizer } from "./auto-tokenizer.js";
import { CHATML, tinyFolder } from "./tiny-tokenizers.js";

const request = { messages: [{ role: "user", content: "Hello world" }] };
const idsOf = async (...source) => (await loadModel(...source)).encode(request);
const adapterOf = (base, files) =>
  scratchFolder({ "adapter_config.json": JSON.stringify({ base_model_name_or_path: base }), ...files });

describe("a LoRA adapter's folder", () => {
  it("has its base model's ids, with its own template if it has one", async () => {
    const base = tinyFolder();
    expect(await idsOf(adapterOf(base))).toEqual(await idsOf(base));
    const template = { "chat_template.jinja": "{{ messages[0].content }}{{ eos_token }}" };
    expect(await idsOf(adapterOf(base, template))).toEqual(await idsOf(tinyFolder(template)));
  });

  it("says what to do when the base is not here, and then takes a tokenizer folder for it", async () => {
    const [adapter, base] = [adapterOf("/training/runs/7/base"), tinyFolder()];
    await expect(idsOf(adapter)).rejects.toThrow(/"\/training\/runs\/7\/base", which is no folder here.*--tokenizer/);
    expect(await idsOf(adapter, { tokenizer: base })).toEqual(await idsOf(base));
  });

  it("pins the base model's files", async () => {
    const [base, config] = [tinyFolder(), join(scratchFolder({ "chatgate.yaml": "version: 1\n" }), "chatgate.yaml")];
    await add("tuned", adapterOf(base), { config });
    appendFileSync(join(base, "tokenizer.json"), "\n");
    const { findings } = (await check({ config })).models[0];
    expect(findings).toContainEqual(expect.objectContaining({ rule: "file-changed", where: "base:tokenizer.json" }));
  });
});

describe("a processor's folder", () => {
  const processor = (template) =>
    tinyFolder({
      "chat_template.jinja": undefined,
      "preprocessor_config.json": { processor_class: "LlavaProcessor" },
      "chat_template.json": { chat_template: template },
    });

  it("renders with chat_template.json where the tokenizer has no template", async () => {
    expect(await idsOf(processor(CHATML))).toEqual(await idsOf(tinyFolder()));
    const { findings, coverage } = (await scan(processor(CHATML))).models[0];
    expect(findings.map(({ rule }) => rule)).toEqual(
      (await scan(tinyFolder())).models[0].findings.map(({ rule }) => rule),
    );
    expect(coverage).toHaveLength(1);
  });

  it("says that media placeholders are not expanded", async () => {
    const folder = processor("{% for part in messages[0].content %}{{ part.text or '<image>' }}{% endfor %}");
    const content = [
      { type: "image" },
      { type: "text", text: "Hello" },
      { type: "image_url", image_url: { url: "a.png" } },
    ];
    const { value } = await render(folder, [{ messages: [{ role: "user", content }] }], { ids: true }).next();
    expect(value.unexpandedMedia).toBe(2);
  });
});

it.skipIf(lacks("baselinePython"))(
  "an adapter's and a processor's folder have the ids that transformers gives",
  async () => {
    const base = tinyFolder();
    const processor = tinyFolder({
      "chat_template.jinja": undefined,
      "preprocessor_config.json": {
        feature_extractor_type: "WhisperFeatureExtractor",
        processor_class: "Qwen2AudioProcessor",
      },
      "chat_template.json": {
        chat_template:
          "{% for part in messages[0].content %}{{ part.text or '<|im_start|>' }}{% endfor %}{{ eos_token }}",
      },
    });
    const spoken = {
      messages: [{ role: "user", content: [{ type: "audio" }, { type: "text", text: "Hello world" }] }],
    };
    const [ofBase, ofProcessor] = autoTokenizer([
      { folder: base, prompts: [request] },
      { folder: processor, for_processor: spoken },
    ]);
    expect(await idsOf(adapterOf(base))).toEqual(ofBase.prompts[0]);
    expect(await (await loadModel(processor)).encode(spoken)).toEqual(ofProcessor);
  },
);
