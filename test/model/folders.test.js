import { ChatgateError } from "../../src/chat/errors.ts";
import { openModel } from "../../src/model/open.ts";
import { loadModel } from "../../src/servers/serve.ts";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { lacks } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { autoTokenizer, ourTokenizer } from "./auto-tokenizer.js";
import { byteLevelJson, CHATML, LFS_POINTER, tinyFolder } from "./tiny-tokenizers.js";

const messages = [
  { role: "user", content: "Hello" },
  { role: "assistant", content: "world" },
];
const marked = (mark) => mark + CHATML;
const inConfig = (template) => ({ "tokenizer_config.json": { chat_template: template } });
const NO_FILE = { "chat_template.jinja": undefined };
const { vocab, merges } = byteLevelJson().model;
const unigram = {
  type: "Unigram",
  unk_id: 0,
  vocab: Object.keys(vocab).map((token, rank) => [token, -1 - rank / 100]),
};

const LAYOUTS = {
  "a file over the config": inConfig(marked("config")),
  "the config alone": { ...NO_FILE, ...inConfig(marked("config")) },
  "a list in the config": {
    ...NO_FILE,
    ...inConfig(["default", "tool_use", "rag"].map((name) => ({ name, template: marked(name) }))),
  },
  "named files": { "additional_chat_templates/tool_use.jinja": marked("tools"), "additional_chat_templates/a.txt": "" },
  "a lone tool_use file": { ...NO_FILE, ...inConfig(CHATML), "additional_chat_templates/tool_use.jinja": marked("t") },
  "a named file called default": { "additional_chat_templates/default.jinja": marked("named") },
  "only a processor's copy": { ...NO_FILE, "chat_template.json": { chat_template: CHATML } },
  "CRLF and CR in a file": { "chat_template.jinja": marked("a\r\nb\rc") },
  "CRLF inside the config": { ...NO_FILE, ...inConfig(marked("a\r\nb")) },
  "a byte-order mark": { "chat_template.jinja": marked("\uFEFF") },
  "an empty file": { "chat_template.jinja": "", ...inConfig(CHATML) },
  "Infinity in the config": { "tokenizer_config.json": '{"model_max_length": Infinity, "eos_token": "NaN"}' },
  "no tokenizer config": { "tokenizer_config.json": undefined, "config.json": { model_type: "qwen2" } },
  "keys in another order": { "tokenizer.json": Object.fromEntries(Object.entries(byteLevelJson()).toReversed()) },
  "a Unigram vocabulary": { "tokenizer.json": { ...byteLevelJson(), model: unigram } },
  "vocab.json and merges.txt": {
    "tokenizer.json": undefined,
    "tokenizer_config.json": { tokenizer_class: "Qwen2Tokenizer", eos_token: "<|im_end|>" },
    "vocab.json": vocab,
    "merges.txt": `#version: 0.2\n${merges.map((pair) => pair.join(" ")).join("\n")}\n`,
  },
};

describe.skipIf(lacks("baselinePython"))("a folder", () => {
  it("is read as AutoTokenizer reads it", async () => {
    const requests = [{ messages }, { messages, tools: [] }];
    const jobs = Object.values(LAYOUTS).map((files) => ({
      folder: tinyFolder(files),
      texts: ["Hello world"],
      requests,
    }));
    const expected = autoTokenizer(jobs);
    for (const [index, layout] of Object.keys(LAYOUTS).entries()) {
      expect.soft(await ourTokenizer(jobs[index]), layout).toEqual(expected[index]);
    }
  });
});

describe("what is pinned", () => {
  it("includes the copies that AutoTokenizer ignores", async () => {
    const copies = { "chat_template.json": { chat_template: "b" }, "processor_config.json": { chat_template: "c" } };
    const { files } = await openModel(tinyFolder({ ...inConfig("a"), ...copies }));
    expect(files.templates.map(({ label, role, text }) => [label, role, text])).toEqual([
      ["default", "loaded", CHATML],
      ["tokenizer_config.json#default", "shadowed", "a"],
      ["processor_config.json#default", "processor", "c"],
      ["chat_template.json#default", "processor", "b"],
    ]);
  });

  it("is the same after git converts line ends", async () => {
    const folder = tinyFolder();
    const names = ["tokenizer.json", "tokenizer_config.json", "chat_template.jinja"];
    const converted = names.map((name) => [name, readFileSync(join(folder, name), "utf8").replaceAll("\n", "\r\n")]);
    const [unix, windows] = await Promise.all([
      openModel(folder),
      openModel(tinyFolder(Object.fromEntries(converted))),
    ]);
    expect(windows.files.fileHashes).toEqual(unix.files.fileHashes);
    expect(windows.files.templates[0].pin).toBe(unix.files.templates[0].pin);
    expect(await windows.encode({ messages })).toEqual(await unix.encode({ messages }));
  });

  it("takes stop ids from config.json only when there is no generation config", async () => {
    const config = { "config.json": { text_config: { eos_token_id: [7, 8] } } };
    const effective = async (files) =>
      (await openModel(tinyFolder(files))).files.stopLists
        .filter((list) => list.effective)
        .flatMap(({ tokens }) => tokens);
    expect(await effective(config)).toEqual([7, 8]);
    expect(await effective({ ...config, "generation_config.json": {} })).toEqual([]);
    expect(await effective({ ...config, "generation_config.json": { eos_token_id: 9 } })).toEqual([9]);
  });
});

describe("a tokenizer that cannot be reproduced", () => {
  it.each([
    [{ "tokenizer_config.json": { auto_map: { AutoTokenizer: ["code.Tokenizer", null] } } }, /remote code/],
    [{ "tokenizer.json": undefined, "tokenizer.model": "\0" }, /tokenizer\.model is truncated, or is neither/],
    [{ "tokenizer.json": undefined, "qwen.tiktoken": "YQ== 0" }, /has qwen\.tiktoken but no tokenizer\.json/],
    [{ "tokenizer_config.json": { tokenizer_class: "BertTokenizer" } }, /cannot reproduce the class BertTokenizer/],
  ])("renders, and refuses to give ids: %#", async (files, reason) => {
    const model = await loadModel(tinyFolder(files));
    expect(model.render({ messages })).toContain("user\nHello");
    await expect(model.encode({ messages })).rejects.toThrow(reason);
  });
});

describe("a bare file", () => {
  it("renders with placeholder tokens, or with those of a tokenizer folder", async () => {
    const file = join(scratchFolder({ "t.jinja": "{{ bos_token }}|{{ eos_token }}" }), "t.jinja");
    expect((await loadModel(file)).render({ messages })).toBe("<s>|</s>");
    expect((await loadModel(file, { tokenizer: tinyFolder() })).render({ messages })).toBe("|<|im_end|>");
  });

  it("is read alone when it is a tokenizer config", async () => {
    const folder = tinyFolder({ "tokenizer_config.json": { chat_template: "{{ eos_token }}", eos_token: "E" } });
    expect((await loadModel(join(folder, "tokenizer_config.json"))).render({ messages })).toBe("E");
  });
});

describe("a damaged source", () => {
  const whole = JSON.stringify(byteLevelJson());
  const failure = (source, options) =>
    openModel(source, options)
      .then((model) => model.encode({ messages }))
      .catch((error) => error);

  it.each([
    ["tokenizer.json", LFS_POINTER, /tokenizer\.json is a Git LFS pointer.*git lfs pull/],
    ["chat_template.jinja", LFS_POINTER, /chat_template\.jinja is a Git LFS pointer/],
    ["tokenizer_config.json", LFS_POINTER, /tokenizer_config\.json is a Git LFS pointer/],
    ["tokenizer.json", "", /tokenizer\.json is truncated/],
    ["tokenizer.json", whole.slice(0, -40), /tokenizer\.json is truncated/],
    ["tokenizer.json", whole.replace('"Hello":', '"Hello"'), /tokenizer\.json is truncated or damaged/],
    ["tokenizer.json", whole.replace('["H","e"]', '["H","absent"]'), /tokenizer\.json is truncated or damaged/],
    ["tokenizer.json", "{}", /is not a tokenizer/],
    ["tokenizer_config.json", '{"eos_token": "', /tokenizer_config\.json is truncated/],
    ["tokenizer_config.json", "\uFEFF{}", /byte-order mark/],
    ["tokenizer_config.json", '{"chat_template": 3}', /must be a string or a list/],
    ["generation_config.json", "{", /generation_config\.json is truncated/],
    ["config.json", "[]", /must hold a JSON object/],
    ["chat_template.jinja", Buffer.from("é", "utf16le"), /is not UTF-8/],
  ])("is named with its cause: %s %#", async (name, content, message) => {
    const error = await failure(tinyFolder({ [name]: content }));
    expect(error).toBeInstanceOf(ChatgateError);
    expect(error.message).toMatch(message);
  });

  it("may be missing, empty or a broken link", async () => {
    const linked = tinyFolder({ "tokenizer.json": undefined });
    symlinkSync("gone", join(linked, "tokenizer.json"));
    expect((await failure(linked)).message).toMatch(/cannot read .*tokenizer\.json/);
    expect((await failure(join(linked, "nowhere"))).message).toMatch(/nowhere does not exist/);
    expect((await failure(tinyFolder(), { template: "gone.jinja" })).message).toMatch(
      /template .*gone\.jinja does not/,
    );
    expect((await failure(scratchFolder({ "m.gguf": "" }))).message).toMatch(/To use m\.gguf, name that file itself/);
  });
});
