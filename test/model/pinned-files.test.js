import { check, diff, manifest, record, verify } from "../../src/index.ts";
import { copyModelFiles } from "../../src/model/copy-files.ts";
import { modelFileNames } from "../../src/model/model-folder.ts";
import { openModel } from "../../src/model/open.ts";
import { isModelFile } from "../../src/model/pinned-files.ts";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { lacks, references } from "../support/references.js";
import { scratchFolder, writeFiles } from "../support/scratch.js";
import { ggufFile } from "./gguf-file.js";
import { byteLevelJson, CHATML, tinyFolder } from "./tiny-tokenizers.js";

const REMOTE_CODE = {
  "config.json": { model_type: "llama", configuration_files: ["config.4.0.0.json"] },
  "config.4.0.0.json": { model_type: "house", auto_map: { AutoConfig: "settings.HouseConfig" } },
  "settings.py":
    'from transformers import PretrainedConfig\nclass HouseConfig(PretrainedConfig):\n    model_type = "house"\n',
  "tokenizer_config.json": { auto_map: { AutoTokenizer: [null, "house.House"] } },
  "house.py": [
    "from transformers import PreTrainedTokenizerFast",
    "from .first import NAMES",
    "class House(PreTrainedTokenizerFast):",
    "    vocab_files_names = NAMES",
  ].join("\n"),
  "first.py": 'from .second import (\n    TABLE,\n)\nNAMES = {"table_file": TABLE}\n',
  "second.py": 'TABLE = "house.table"\n',
  "house.table": "",
  "custom_generate/generate.py": "from .sampling import generate\n",
  "custom_generate/sampling.py": "def generate(model): ...\n",
  "generation_config.json": {},
};
const PROCESSOR = {
  "config.json": { model_type: "whisper" },
  "tokenizer_config.json": { tokenizer_class: "WhisperTokenizer" },
  "preprocessor_config.json": {
    feature_extractor_type: "WhisperFeatureExtractor",
    processor_class: "WhisperProcessor",
  },
  "normalizer.json": {},
  "additional_chat_templates/tool_use.jinja": CHATML,
  "generation_config.json": {},
};
const UNREAD = { "README.md": "", "train.py": "import house", "checkpoint-5/house.py": "", "trainer_state.json": {} };

it.skipIf(lacks("python", "baselinePython")).each(["baselinePython", "python"])(
  "pins each file that transformers opens or looks for, in %s",
  (python) => {
    const plain = { "config.json": { model_type: "llama" }, "generation_config.json": {} };
    const folders = [REMOTE_CODE, PROCESSOR, plain].map((files) => tinyFolder({ ...files, ...UNREAD }));
    const traces = JSON.parse(
      execFileSync(references[python], [join(import.meta.dirname, "opened-files.py")], {
        input: JSON.stringify(folders),
        env: { ...process.env, HF_HOME: scratchFolder(), HF_HUB_OFFLINE: "1" },
        stdio: "pipe",
      }),
    );
    expect(traces[0].loaded).toMatchObject({ AutoConfig: "HouseConfig", AutoTokenizer: "House" });
    expect(traces[0].files).toEqual(
      expect.arrayContaining(["second.py", "house.table", "custom_generate/sampling.py"]),
    );
    expect(traces[1].loaded.AutoProcessor).toBe("WhisperProcessor");
    for (const [index, folder] of folders.entries()) {
      const pinned = modelFileNames(folder);
      const isCovered = (name) => (existsSync(join(folder, name)) ? pinned.includes(name) : isModelFile(name));
      expect(traces[index].files.filter((name) => !isCovered(name))).toEqual([]);
      expect(pinned.filter((name) => name in UNREAD)).toEqual([]);
    }
  },
);

it("copies the modules that remote code imports, however it spells the import", async () => {
  const imports = {
    "second.py": "from . import a, b\nimport lib.c as c",
    "a.py": "",
    "b/__init__.py": "",
    "lib/c.py": "",
  };
  const copy = scratchFolder();
  await copyModelFiles((await openModel(tinyFolder({ ...REMOTE_CODE, ...UNREAD, ...imports }))).files, copy);
  const code = readdirSync(copy, { recursive: true }).filter((name) => name.endsWith(".py"));
  const wanted = Object.keys({ ...REMOTE_CODE, ...imports }).filter((name) => name.endsWith(".py"));
  expect(new Set(code)).toEqual(new Set(wanted));
});

async function fleetOf(files, entry) {
  const source = tinyFolder(files);
  const folder = scratchFolder();
  const config = join(folder, "chatgate.yaml");
  const lockFile = join(folder, "chatgate/m/lock.json");
  const configure = (more) =>
    writeFiles(folder, { "chatgate.yaml": JSON.stringify({ models: { m: { source, ...more } } }) });
  configure(entry);
  await record({ config, reason: "First" });
  return {
    source,
    config,
    configure,
    editLock(edit) {
      const lock = JSON.parse(readFileSync(lockFile, "utf8"));
      edit(lock);
      writeFiles(folder, { "chatgate/m/lock.json": JSON.stringify(lock) });
    },
    async drift() {
      const found = (await check({ config })).models[0].findings.filter((finding) => finding.check === "provenance");
      return found.map(({ status, rule, where }) => `${status} ${rule} ${where}`);
    },
  };
}

it.skipIf(lacks("python", "baselinePython")).each([
  ["baselinePython", "5.17.0"],
  ["python", "5.27.1"],
])("takes ids and stops from the versioned config that %s loads", async (python, transformers) => {
  const folder = tinyFolder({
    "config.json": { configuration_files: ["config.4.0.0.json", "config.5.20.0.json", "config.6.0.0.json"] },
    "config.4.0.0.json": { model_type: "qwen2", eos_token_id: 1 },
    "config.5.20.0.json": { model_type: "llama", eos_token_id: 2 },
    "config.6.0.0.json": { model_type: "qwen2", eos_token_id: 3 },
  });
  const text = "cafe\u0301";
  const script = `import sys, transformers as t
print([t.AutoConfig.from_pretrained(sys.argv[1]).eos_token_id, t.AutoTokenizer.from_pretrained(sys.argv[1]).encode(sys.argv[2], add_special_tokens=False)])`;
  const [stop, ids] = JSON.parse(execFileSync(references[python], ["-c", script, folder, text], { stdio: "pipe" }));
  const { files, tokenizer } = await openModel(folder, { transformers });
  expect((await tokenizer.tokenize(text)).map(({ id }) => id)).toEqual(ids);
  expect(files.stopLists.find(({ effective }) => effective).tokens).toEqual([stop]);
  const recorded = await openModel(folder, { transformers, edition: 1 });
  expect(recorded.files.stopLists.find(({ effective }) => effective).file).toBe("config.json");
});

describe("the gate", () => {
  it("blocks on imported code, a processor's config, a versioned config and a new generate()", async () => {
    const { "custom_generate/generate.py": generate, ...files } = REMOTE_CODE;
    const fleet = await fleetOf({ ...files, "preprocessor_config.json": { size: 224 } }, { ids: "unchecked" });
    writeFiles(fleet.source, {
      "second.py": `${files["second.py"]}# edited\n`,
      "preprocessor_config.json": "{}",
      "config.4.0.0.json": JSON.stringify({ ...files["config.4.0.0.json"], eos_token_id: 1 }),
      "custom_generate/generate.py": generate,
      "train.py": "",
    });
    expect((await fleet.drift()).toSorted()).toEqual([
      "blocking file-changed config.4.0.0.json",
      "blocking file-changed preprocessor_config.json",
      "blocking file-changed second.py",
      "blocking file-unpinned custom_generate/generate.py",
      "blocking file-unpinned custom_generate/sampling.py",
    ]);
  });

  it("blocks on stop_tokens and on a lock's edited tokens, but not on another order", async () => {
    const fleet = await fleetOf({}, { stop_tokens: ["<|im_end|>", "<|endoftext|>"] });
    fleet.configure({ stop_tokens: ["<|endoftext|>", "<|im_end|>"] });
    expect(await fleet.drift()).toEqual([]);
    fleet.configure({});
    fleet.editLock((lock) => (lock.specialTokens.eos_token = "<|endoftext|>"));
    expect(await fleet.drift()).toEqual([
      "blocking lock-tokens-differ eos_token",
      "blocking stop-tokens-changed stop_tokens",
    ]);
  });

  it("only warns a lock of the first edition of files that it never pinned", async () => {
    const fleet = await fleetOf({ "preprocessor_config.json": { size: 224 } });
    const current = await manifest("m", fleet);
    fleet.editLock((lock) => {
      delete lock.edition;
      delete lock.files["preprocessor_config.json"];
    });
    expect(await fleet.drift()).toEqual(["warning file-unpinned preprocessor_config.json"]);
    expect((await diff("lock:m", "m", fleet)).ok).toBe(true);

    const older = await manifest("m", fleet);
    const deployed = scratchFolder();
    cpSync(fleet.source, deployed, { recursive: true });
    writeFiles(deployed, { "preprocessor_config.json": "{}" });
    expect(await verify(older, deployed)).toMatchObject({
      ok: true,
      unchecked: expect.arrayContaining(["other files: preprocessor_config.json"]),
    });
    expect((await verify(current, deployed)).differences.map(({ name }) => name)).toEqual(["preprocessor_config.json"]);

    writeFiles(fleet.source, { "special_tokens_map.json": "{}" });
    expect(await fleet.drift()).toContain("blocking file-unpinned special_tokens_map.json");
  });
});

describe("diff", () => {
  const EOS = { eos_token: "<|im_end|>" };

  it("names each changed key that it does not know to be harmless", async () => {
    const { ok, facts } = await diff(
      tinyFolder({ "generation_config.json": { temperature: 0.7 }, "tokenization_x.py": "" }),
      tinyFolder({
        "generation_config.json": { temperature: 2, suppress_tokens: [5], stop_strings: ["</s>"] },
        "tokenizer_config.json": { ...EOS, sanitize_control_tokens: true, response_template: {} },
        "tokenizer.json": byteLevelJson(undefined, { decoder: { type: "Fuse" } }),
        "tokenization_x.py": "x = 1",
      }),
    );
    expect(ok).toBe(false);
    expect(facts).toContainEqual({ name: "generation_config.json: temperature", old: "0.7", new: "2" });
    expect(facts.map(({ name }) => name)).toEqual(
      expect.arrayContaining([
        "generation_config.json: suppress_tokens",
        "generation_config.json: stop_strings",
        "tokenizer_config.json: sanitize_control_tokens",
        "tokenizer_config.json: response_template",
        "tokenizer.json: decoder.type",
        "tokenization_x.py",
      ]),
    );
  });

  it("passes files that were only saved again", async () => {
    const file = byteLevelJson();
    const older = { ...file, model: { ...file.model, merges: file.model.merges.map((pair) => pair.join(" ")) } };
    const report = await diff(
      tinyFolder({ "tokenizer.json": older, "generation_config.json": { top_k: 5, transformers_version: "4.40.0" } }),
      tinyFolder({ "generation_config.json": '{"transformers_version":"5.17.0","top_p":null,"top_k":5}' }),
    );
    expect(report).toMatchObject({ ok: true, facts: [] });
  });

  it("names a changed default for sampling in a GGUF, and passes another quantization", async () => {
    const { facts } = await diff(
      ggufFile({ "general.file_type": 1 }),
      ggufFile({ "general.file_type": 7, "general.sampling.top_k": 1 }),
    );
    expect(facts.map(({ name }) => name)).toEqual(["gguf:other-settings", "the GGUF header: general.sampling.top_k"]);
  });
});
