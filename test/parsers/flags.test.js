import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { chatml } from "../../src/checks/example.ts";
import { QUESTION, TOOLS } from "../../src/conversation/samples.ts";
import { flags } from "../../src/index.ts";
import { formatFlags } from "../../src/report/text/flags.ts";
import { SOUND } from "../contract/models.js";
import { chatgate } from "../support/cli.js";
import { corpusModel, corpusPath } from "../support/corpus.js";
import { startLlamaServer, tinyGguf } from "../support/llama-server.js";
import { lacks } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { DESCRIBED, writing } from "./formats.js";

const fileOf = (text, name = "template.jinja") => join(scratchFolder({ [name]: text }), name);
const stock = (name) => corpusPath("templates", `${name}.jinja`);
const valueOf = (result, flag) => result.flags.find((each) => each.flag === flag)?.value;
const said = ({ notes }, topic) => notes.flatMap((each) => (each.topic === topic ? each.message : [])).join("\n");

/** The words that a real shell makes of the whole output. */
function pasted(result) {
  const lines = formatFlags(result, {}).trimEnd().split("\n");
  const script = [...lines.slice(0, -1), `printf '%s\\0' ${lines.at(-1)}`].join("\n");
  return execFileSync("bash", ["-c", script], { cwd: scratchFolder(), encoding: "utf8" }).split("\0").slice(0, -1);
}

it.each([
  [undefined, "launch flags depend on the server; choose one with --as"],
  ["transformers", "transformers is no server"],
  ["ollama", 'there is no server "ollama"'],
])("refuses the server %s", async (as, message) => {
  await expect(flags(fileOf(SOUND), { as })).rejects.toThrow(message);
});

it("gives each server its own names, and marks SGLang as untested", async () => {
  const file = fileOf(SOUND);
  const parsers = ["--tool-call-parser", "hermes", "--reasoning-parser", "qwen3", "--chat-template", file];
  const [vllm, sglang] = [await flags(file, { as: "vllm" }), await flags(file, { server: "sglang" })];
  expect(vllm.args.slice(0, -2)).toEqual(["--enable-auto-tool-choice", ...parsers]);
  expect(sglang.args).toEqual(parsers);
  expect([vllm, sglang].map((result) => formatFlags(result, {}).includes("untested"))).toEqual([false, true]);
});

it("says so when no parser fits", async () => {
  const template = writing("{% for c in calls %}Calling {{ c.name }}{% endfor %}", "((({{ m.reasoning_content }})))");
  const result = await flags(fileOf(template), { as: "vllm" });
  expect(result.args.filter((word) => /^--.*(tool|parser)/.test(word))).toEqual([]);
  expect(said(result, "tool-parser")).toContain("no tool parser fits");
  expect(said(result, "reasoning-parser")).toContain("no reasoning parser fits");
});

it("follows a response_template where no named parser fits", async () => {
  const { template, responseTemplate } = DESCRIBED.json;
  const config = JSON.stringify({ chat_template: template, response_template: responseTemplate });
  const result = await flags(fileOf(config, "tokenizer_config.json"), { as: "vllm" });
  expect(result.line).toContain("--tool-call-parser hf --reasoning-parser hf");
  expect(valueOf(result, "--chat-template")).toBeUndefined();
});

it.each(["my model's $(echo x) `y`; *.jinja", "line\nbreak \u001b[31m ##[x] é\u202e.jinja"])(
  "quotes %j",
  async (name) => {
    const ending = "<'$(echo)'>\n";
    const file = fileOf(chatml({ turn: `<|{{ m.role }}|>{{ m.content }}${ending}` }), name);
    const result = await flags(file, { as: "llama-server" });
    expect(pasted(result)).toEqual(["--jinja", "--chat-template-file", file]);
    expect(formatFlags(result, {}).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  },
);

it("exits with 0 and the flags, 1 for a template that does not parse, and 2 with no server", async () => {
  const sound = await chatgate(["flags", fileOf(SOUND), "--as", "vllm", "--format", "json"]);
  expect(sound.status).toBe(0);
  expect(valueOf(JSON.parse(sound.stdout), "--tool-call-parser")).toBe("hermes");
  const broken = await chatgate(["flags", fileOf("{% if %}"), "--as", "vllm"]);
  expect(broken).toMatchObject({ status: 1, stdout: expect.stringContaining("vllm cannot use the template") });
  expect((await chatgate(["flags", fileOf(SOUND)])).status).toBe(2);
});

describe.skipIf(lacks("corpus"))("for vLLM", () => {
  it.each([
    ["trl--qwen3", "hermes", "qwen3", "string"],
    ["lcpp--Qwen3.5-4B", "qwen3_coder", "qwen3", "openai"],
    ["lcpp--GLM-4.6", "glm45", "glm45", "openai"],
    ["lcpp--deepseek-ai-DeepSeek-V3.1", "deepseek_v31", "deepseek_v3", "string"],
    ["lcpp--google-gemma-4-31B-it", "gemma4", "gemma4", "string"],
    ["ollama--laguna_v8", "poolside_v1", "poolside_v1", "string"],
    ["trl--idefics3", undefined, undefined, "openai"],
  ])("%s gets %s, %s and %s content", async (name, ...expected) => {
    const result = await flags(stock(name), { as: "vllm" });
    const names = ["--tool-call-parser", "--reasoning-parser", "--chat-template-content-format"];
    expect(names.map((flag) => valueOf(result, flag))).toEqual(expected);
  });

  it("gives the closest parser with what it loses", async () => {
    const result = await flags(stock("lcpp--ByteDance-Seed-OSS"), { as: "vllm" });
    expect(valueOf(result, "--tool-call-parser")).toBe("seed_oss");
    expect(said(result, "tool-parser")).toContain('does not fit in full: it reads the argument "stops"');
  });

  it.skipIf(lacks("tokenizers"))("names no template where Harmony builds the prompt", async () => {
    const result = await flags(corpusModel("gptoss"), { as: "vllm" });
    expect(result.line).toBe("--enable-auto-tool-choice --tool-call-parser openai --reasoning-parser openai_gptoss");
    expect(said(result, "template")).toContain("Harmony");
  });
});

describe.skipIf(lacks("corpus", "python", "llamaServer"))("a real llama-server, started with the output", () => {
  /** Ids in the tiny model's vocabulary. */
  const [EOS, IM_START] = [258, 259];

  async function started(gguf, extra) {
    const server = await startLlamaServer({ gguf, prefillAssistant: true, flags: extra });
    onTestFinished(server.stop);
    return async (body) => {
      const response = await fetch(`${server.url}/v1/chat/completions`, { method: "POST", body: JSON.stringify(body) });
      return (await response.json()).choices[0];
    };
  }

  it("returns the reasoning and the call of a reply in the template's format", async () => {
    const gguf = tinyGguf();
    const complete = await started(
      gguf,
      pasted(await flags(gguf, { as: "llama-server", template: stock("trl--qwen3") })),
    );
    const content = '<tool_call>\n{"name": "find_train", "arguments": {"station": "Lund"}}\n</tool_call>';
    const messages = [QUESTION, { role: "assistant", reasoning_content: "Hmm", content }];
    const { message } = await complete({ messages, tools: TOOLS, max_tokens: 1, logit_bias: [[EOS, 100]] });
    expect(message.reasoning_content.trim()).toBe("Hmm");
    expect(message.tool_calls).toMatchObject([{ function: { name: "find_train", arguments: '{"station": "Lund"}' } }]);
  });

  it.each([
    ["a token that the header does not list", "<|im_start|>", IM_START, "--override-kv"],
    ["text", "Z", "Z", "--reverse-prompt"],
  ])("stops on %s, as it does not without the flags", async (_, ending, written, flag) => {
    const gguf = tinyGguf({
      template: chatml({ turn: `{{ m.role }}: {{ m.content }}${ending}`, end: "" }).replace("\n", ""),
    });
    const args = pasted(await flags(gguf, { as: "llama-server" }));
    expect(args).toContain(flag);
    const body = { messages: [QUESTION], max_tokens: 3, logit_bias: [[written, 100]] };
    expect((await (await started(gguf, args))(body)).finish_reason).toBe("stop");
    expect((await (await started(gguf, []))(body)).finish_reason).toBe("length");
  });
});
