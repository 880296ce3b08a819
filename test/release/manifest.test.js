import { createHash } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, copyFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { add, manifest, verify } from "../../src/index.ts";
import { ggufFile, TOKENS } from "../model/gguf-file.js";
import { CHATML, LFS_POINTER, tinyFolder } from "../model/tiny-tokenizers.js";
import { bosFolder, bosGguf } from "../support/bos.js";
import { corpusText } from "../support/corpus.js";
import { workspace } from "../support/fleet.js";
import { startLlamaServer, tinyGguf } from "../support/llama-server.js";
import { lacks } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";

const sha256 = (content) => createHash("sha256").update(content).digest("hex");
const fileWith = (text) => join(scratchFolder({ "served.jinja": text }), "served.jinja");
const WEIGHTS = { "model.safetensors": "weights" };

async function released(source, { weights, ...options } = {}) {
  const config = join(scratchFolder({ "chatgate.yaml": "version: 1\n" }), "chatgate.yaml");
  await add("chat", source, { config, ...options });
  return manifest("chat", { config, weights });
}

async function differences(...args) {
  const result = await verify(...args);
  expect(result.ok).toBe(result.differences.length === 0);
  return result.differences.map(({ name }) => name);
}

describe("the commands", () => {
  let fleet;
  beforeAll(async () => {
    fleet = workspace(
      tinyFolder({ ...WEIGHTS, "tokenizer_config.json": { eos_token: "<|im_end|>", pad_token: "\n::x\u202E" } }),
    );
    const settings = "runtime: { name: vllm, version: '0.10' }, generation: { temperature: 1.0, n: 2, stop: [a] }";
    fleet.write({ "chatgate.yaml": `models:\n  chat: { source: ., ${settings} }\n` });
    expect(await fleet.run("manifest", "chat")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/has no lock/),
    });
    await fleet.succeed("record", "--reason", "First release");
  });

  it("print the same manifest as YAML and as JSON", async () => {
    const yaml = (await fleet.succeed("manifest", "chat", "--weights")).stdout;
    const json = (await fleet.succeed("manifest", "chat", "--weights", "--format", "json")).stdout;
    expect(parse(yaml, { version: "1.1" })).toEqual(JSON.parse(json));
    expect(parse(yaml)).toMatchObject({
      version: 1,
      templates: { default: sha256(CHATML) },
      files: { "tokenizer.json": sha256(fleet.read("tokenizer.json")) },
      weights: { "model.safetensors": sha256("weights") },
      runtime: { name: "vllm", version: "0.10" },
      generation: { temperature: 1, n: 2, stop: ["a"] },
    });
    expect(yaml).toContain("temperature: 1.0");
    expect(yaml).not.toMatch(/^\s*::|\u202E/m);
  });

  it("verify a copy, and name each thing that differs", async () => {
    const space = fleet.copy();
    space.write({
      "release.yaml": (await space.succeed("manifest", "chat", "--weights")).stdout.replaceAll("\n", "\r\n"),
    });
    expect((await space.succeed("verify", "release.yaml", ".")).stderr).toBe("");
    space.write({ "chat_template.jinja": "x", "model.safetensors": "other", "config.json": "{}" });
    const { status, stdout } = await space.run("verify", "release.yaml", ".");
    expect(status).toBe(1);
    expect(stdout).toContain(
      `template default differs: expected ${sha256(CHATML).slice(0, 12)}, found ${sha256("x").slice(0, 12)}`,
    );
    expect(stdout).toMatch(/3 differences[^]*config\.json is not in the manifest[^]*model\.safetensors differs/);

    const refused = await space.run("manifest", "chat");
    expect(refused).toMatchObject({ status: 2, stdout: "" });
    expect(refused.stderr).toMatch(/differs from its lock[^]*template changed[^]*config\.json is new/);
  });

  it.each([
    ["version: 2\n", /newer format version 2/],
    ["version: 1\nmodels: {}\n", /is not a release manifest/],
    ["", /is not a release manifest/],
    ['{"version": 1, "name": "c', /invalid YAML/],
    ["{version: 1, templates: {}, wieghts: {}}", /wieghts/],
  ])("refuse the manifest %j", async (text, message) => {
    await expect(verify(fileWith(text), fleet.folder)).rejects.toThrow(message);
  });
});

describe("a folder's release", () => {
  it("covers named templates and the copies that servers prefer", async () => {
    const tools = { "additional_chat_templates/tool_use.jinja": `tools${CHATML}` };
    const release = await released(tinyFolder(tools));
    expect(await differences(release, tinyFolder(tools))).toEqual([]);
    const swapped = tinyFolder({ "chat_template.json": { chat_template: "x" } });
    expect(await differences(release, swapped)).toEqual(["tool_use", "chat_template.json#default"]);
  });

  it("holds the override, which is given apart or written into the model", async () => {
    const text = `served${CHATML}`;
    const release = await released(tinyFolder(), { template: fileWith(text) });
    expect(release.templates).toEqual({ default: sha256(text) });
    expect(await verify(release, tinyFolder())).toMatchObject({ ok: false, hint: expect.stringMatching(/--template/) });
    expect(await differences(release, tinyFolder(), { template: fileWith(text) })).toEqual([]);
    expect(await differences(release, tinyFolder({ "chat_template.jinja": text }))).toEqual([]);
    const stale = tinyFolder({ "chat_template.jinja": text, "chat_template.json": { chat_template: CHATML } });
    expect(await differences(release, stale)).toEqual(["chat_template.json#default"]);
  });

  it("of a bare template and a tokenizer folder is that folder with the template", async () => {
    const release = await released(fileWith(CHATML), { tokenizer: tinyFolder() });
    expect(await differences(release, tinyFolder())).toEqual([]);
    expect(await differences(release, fileWith(CHATML))).toEqual(["tokenizer.json", "tokenizer_config.json"]);
  });

  it("takes a hash from a Git LFS pointer, but a deployed pointer proves nothing", async () => {
    const folder = tinyFolder({ "model.safetensors": LFS_POINTER });
    const release = await released(folder);
    expect(release.weights).toEqual({ "model.safetensors": "a".repeat(64) });
    await expect(verify(release, folder)).rejects.toThrow(/Git LFS pointer/);
    expect(await differences(release, tinyFolder())).toEqual(["model.safetensors"]);
    expect(await verify(release, tinyFolder(), { weights: false })).toMatchObject({
      ok: true,
      unchecked: [expect.stringMatching(/weights/)],
    });
    await expect(released(tinyFolder(), { weights: true })).rejects.toThrow(/no weight files/);
  });

  it("is compared with its conversion to GGUF", async () => {
    const release = await released(tinyFolder());
    expect(await differences(release, ggufFile({ "tokenizer.ggml.tokens": [...TOKENS, "[PAD999]"] }))).toEqual([]);
    const faults = {
      "tokenizer.chat_template": "x",
      "tokenizer.ggml.tokens": TOKENS.with(65, "?!"),
      "tokenizer.ggml.merges": ["H e"],
      "tokenizer.ggml.eos_token_id": 66,
    };
    expect(await differences(release, ggufFile(faults))).toEqual(["default", "tokens", "merges", "eos_token"]);
  });
});

describe("the tokens that are added to a text", () => {
  it.each([true, false])("must survive conversion, where add_bos_token is %s", async (value) => {
    const release = await released(bosFolder(value));
    expect(await differences(release, bosGguf(value))).toEqual([]);
    expect(await differences(release, bosGguf(!value))).toEqual(["add_bos_token"]);
    expect(await differences(release, bosGguf(value, { "tokenizer.ggml.add_eos_token": true }))).toEqual([
      "add_eos_token",
    ]);
    const converted = await released(bosGguf(value), { uncheckedIds: true });
    expect(await differences(converted, bosFolder(!value))).toEqual(["add_bos_token"]);
    const { unchecked } = await verify({ ...release, add_bos_token: undefined }, bosGguf(value));
    expect(unchecked).toContain("add_bos_token, which the manifest does not state");
  });

  it("may include the BOS that the template prints", async () => {
    const template = `{{ bos_token }}${CHATML}`;
    const release = await released(bosFolder(false, { "chat_template.jinja": template }));
    expect(await differences(release, bosGguf(true, { "tokenizer.chat_template": template }))).toEqual([]);
  });
});

describe("the files that go with the weights", () => {
  const FILES = { ...WEIGHTS, "model.safetensors.index.json": "{}", "modeling_x.py": "a = 1\n", "README.md": "Hi" };

  it("differ when changed, added or missing", async () => {
    const release = await released(tinyFolder(FILES), { weights: true });
    const same = tinyFolder({ ...FILES, "modeling_x.py": "a = 1\r\n", "README.md": "Other" });
    expect(await verify(release, same)).toMatchObject({ ok: true, unchecked: [] });
    const other = tinyFolder({ ...WEIGHTS, "modeling_x.py": "a = 2\n", "preprocessor_config.json": "{}" });
    expect(await differences(release, other)).toEqual([
      "preprocessor_config.json",
      "model.safetensors.index.json",
      "modeling_x.py",
    ]);
  });

  it("are named when they are not compared, as is any unknown file", async () => {
    const { companions, ...older } = await released(tinyFolder(FILES), { weights: true });
    const folder = tinyFolder({ ...FILES, "extra/layers.py": "" });
    const all = "other files: extra/, model.safetensors.index.json, modeling_x.py";
    expect(await verify(older, folder)).toMatchObject({ ok: true, unchecked: [all] });
    expect((await verify({ ...older, companions }, folder, { weights: false })).unchecked).toContain(all);
    expect((await verify({ ...older, companions }, folder)).unchecked).toEqual(["other files: extra/"]);
  });
});

describe("a server that shows the release's template", () => {
  const TEMPLATE = "{{ tools | tojson if tools }}{% for m in messages %}<|turn|>{{ m.content }}<|end|>{% endfor %}";
  const turns = (open, close) =>
    ["When does the next train leave", "It leaves at noon", "Is there a later one"]
      .map((text) => open + text + close)
      .join("");

  async function answering(prompt) {
    const server = createServer(({ url }, response) => {
      const body = { "/props": { chat_template: TEMPLATE }, "/apply-template": prompt && { prompt } }[url];
      response.writeHead(body ? 200 : 404).end(JSON.stringify(body ?? { error: "no such route" }));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    const release = await released(fileWith(TEMPLATE), { uncheckedIds: true });
    const result = await verify(release, `http://127.0.0.1:${server.address().port}`);
    return [
      result.differences.map(({ name }) => name),
      result.unchecked.filter((part) => part.includes("renders")).length,
    ];
  }

  it.each([
    ["writes another format", `find_train${turns("[INST]", "[/INST]")}`, ["a conversation", "a request with tools"], 0],
    ["drops the tools", turns("<|turn|>", "<|end|>"), ["a request with tools"], 0],
    ["differs a little", `find_train${turns("<|turn|> ", "<|end|>")}`, [], 2],
    ["shows no prompt", undefined, [], 2],
  ])("and %s", async (_, prompt, differing, untold) => {
    expect(await answering(prompt)).toEqual([differing, untold]);
  });
});

describe("a GGUF's release", () => {
  it("may be renamed, but not changed", async () => {
    const file = ggufFile();
    const release = await released(file, { tokenizer: tinyFolder(), weights: true });
    const copy = join(scratchFolder(), "deployed.gguf");
    copyFileSync(file, copy);
    expect(await differences(release, copy)).toEqual([]);
    appendFileSync(copy, "\0");
    expect(await differences(release, copy)).toEqual(["model.gguf"]);
    const other = ggufFile({ "tokenizer.ggml.add_bos_token": true });
    expect(await differences(release, other, { weights: false })).toEqual(["gguf:tokenizer-settings"]);
  });
});

describe.skipIf(lacks("corpus", "python", "llamaServer"))("a real llama-server", () => {
  const TEMPLATE = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}";

  const MINISTRAL = "lcpp--mistralai-Ministral-3-14B-Reasoning-2512.jinja";

  async function served(release, server, options) {
    const { url, stop } = await startLlamaServer(server);
    return differences(release, url, options).finally(stop);
  }

  it("serves the release's template, whatever its line ends", async () => {
    for (const template of [TEMPLATE, `${TEMPLATE}\n`, `${TEMPLATE}\n\n`, `${TEMPLATE}\n`.replaceAll("\n", "\r\n")]) {
      const gguf = tinyGguf({ template });
      expect(await served(await released(gguf, { uncheckedIds: true }), { gguf }), template).toEqual([]);
    }
  });

  it.each(["lcpp--openai-gpt-oss-120b.jinja", MINISTRAL])(
    "serves %s, in which it switches off a check, and is caught if another is off too",
    async (name) => {
      const template = corpusText("templates", name);
      const release = await released(fileWith(template), { uncheckedIds: true });
      const { url, stop } = await startLlamaServer({ template });
      expect(await verify(release, url).finally(stop)).toMatchObject({
        ok: true,
        unchecked: expect.arrayContaining([expect.stringMatching(/switches off/)]),
      });
      const edited = template.replace(/\{%- if [^%]*tools[^%]*%\}/, "{%- if false %}");
      expect(await served(release, { template: edited })).toEqual(["default"]);
    },
  );

  it("is caught with a check off that it would have left on", async () => {
    const [guard] = /\{%- if \(message\['content'\] is none.*%\}/.exec(corpusText("templates", MINISTRAL));
    const template = `{% for message in messages %}${guard}Empty{% endif %}{% endfor %}${TEMPLATE}`;
    const release = await released(fileWith(template), { uncheckedIds: true });
    expect(await served(release, { template })).toEqual([]);
    expect(await served(release, { template: template.replace(guard, "{%- if false %}") })).toEqual(["default"]);
  });

  it("is caught with another template, even one more final newline", async () => {
    const release = await released(fileWith(`${TEMPLATE}\n`), { uncheckedIds: true });
    expect(await served(release, { template: `${TEMPLATE}\n\n` })).toEqual(["default"]);
    const flags = ["--chat-template-file", fileWith(`${TEMPLATE} `)];
    expect(await served(release, { template: `${TEMPLATE}\n`, flags })).toEqual(["default"]);
  });

  it("is caught without Jinja, even where its built-in format is the template's", async () => {
    const template = `${TEMPLATE}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}`;
    const release = await released(fileWith(template), { uncheckedIds: true });
    expect(await served(release, { template, flags: ["--no-jinja"] })).toEqual(["a request with tools"]);
  });

  it("is caught without the tool_use template", async () => {
    const files = { "chat_template.jinja": TEMPLATE, "additional_chat_templates/tool_use.jinja": `tools${TEMPLATE}` };
    expect(await served(await released(tinyFolder(files)), { template: TEMPLATE })).toEqual(["tool_use"]);
  });
});
