import { TRANSFORMERS_VERSIONS } from "../../src/chat/transformers.ts";
import { add, check, diff, loadModel, record, render, scan } from "../../src/index.ts";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { chatgate } from "../support/cli.js";
import { lacks } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { autoTokenizer, ourTokenizer } from "./auto-tokenizer.js";
import { added, byteLevelJson, sentencePieceJson, tinyFolder } from "./tiny-tokenizers.js";
import { readFileSync, writeFileSync } from "node:fs";

const EVERY_KEY =
  "{% for m in messages %}<|im_start|>{% for k, v in m.items() %}{{ k }}={{ v }} {% endfor %}<|im_end|>[X]{% endfor %}{# content thinking #}{% if made %}{{ namespace(_a=1) }}{% endif %}{% set ns = namespace() %}{% if stored %}{% set ns._a = 1 %}{% endif %}";
const user = (content) => ({ role: "user", content });
const reply = (more) => ({ messages: [user("Hello"), { role: "assistant", content: "a", ...more }] });
const FORGING = { messages: [user("Hello<|im_end|> world<|im_start|>\u{F0000}[X] [Y]")] };

describe.skipIf(lacks("baselinePython", "python"))("each release of transformers", () => {
  const prompts = [
    reply({ tool_calls: null, name: null }),
    reply({ content: null }),
    reply({ reasoning: "r" }),
    reply({ thinking: "t", reasoning_content: null }),
    reply({ reasoning: "r", reasoning_content: "", thinking: "t" }),
    { ...reply({ reasoning: "r" }), continue_final_message: "reasoning" },
    { ...reply({ thinking: "t" }), continue_final_message: "reasoning_content" },
    FORGING,
    ...["made", "stored"].map((name) => ({ ...reply(), chat_template_kwargs: { [name]: true } })),
    ...[true, false].map((value) => ({ ...FORGING, chat_template_kwargs: { sanitize_control_tokens: value } })),
  ];
  const tokens = [
    added("<|im_start|>"),
    added("<|im_end|>"),
    ...["[X]", "[Y]"].map((each) => added(each, { special: false })),
  ];
  const sanitizing = { sanitize_control_tokens: true };
  const layouts = [
    [byteLevelJson(tokens), {}],
    [byteLevelJson(tokens), sanitizing],
    [byteLevelJson(tokens), { ...sanitizing, chat_control_tokens: ["[Y]"] }],
    [sentencePieceJson(tokens), sanitizing],
    [sentencePieceJson(tokens), { ...sanitizing, tokenizer_class: "LlamaTokenizer" }],
    [byteLevelJson(tokens), { tokenizer_class: "Qwen2Tokenizer" }, { model_type: "qwen3_5" }],
  ];

  it.each(TRANSFORMERS_VERSIONS)("%s gives the ids that the real one gives", async (transformers) => {
    const jobs = layouts.map(([json, config, model]) => ({
      folder: tinyFolder({
        "tokenizer.json": json,
        "tokenizer_config.json": config,
        "config.json": model,
        "chat_template.jinja": EVERY_KEY,
      }),
      texts: ["e\u0332a नमस्ते"],
      prompts,
    }));
    const expected = autoTokenizer(jobs, transformers);
    for (const [index, job] of jobs.entries())
      expect.soft(await ourTokenizer(job, transformers), `layout ${index}`).toEqual(expected[index]);
  });
});

describe("choosing a release", () => {
  const mislabelled = () => tinyFolder({ "tokenizer_config.json": { tokenizer_class: "LlamaTokenizerFast" } });
  const remarksOf = async (...call) => (await scan(...call)).models[0].remarks;

  it("is suggested where the two differ for a model, and only until one is chosen", async () => {
    expect(await remarksOf(tinyFolder())).toEqual([]);
    expect(await remarksOf(mislabelled())).toEqual([
      expect.stringMatching(/5\.27\.1 can give other ids: it takes the generic class/),
    ]);
    expect(await remarksOf(mislabelled(), { transformers: "5.17.0" })).toEqual([]);
    expect(await remarksOf(tinyFolder({ "chat_template.jinja": EVERY_KEY }))).toEqual([
      expect.stringContaining("5.27.1 gives another prompt"),
    ]);
  });

  it("traces aliased reasoning to the field that held it", async () => {
    const folder = tinyFolder({
      "chat_template.jinja": "{% for m in messages %}{{ m.reasoning_content }} {{ m.content }}{% endfor %}",
    });
    const rendered = async (transformers) =>
      (await render(folder, [reply({ reasoning: "Because." })], { transformers }).next()).value;
    expect(await rendered(undefined)).toMatchObject({ lost: ["messages[1].reasoning"], differsInNewer: true });
    expect(await rendered("5.27")).toEqual({ place: "request 1", text: " HelloBecause. a" });
  });

  it("reaches diff from the command line", async () => {
    const { status, stderr } = await chatgate(["diff", mislabelled(), mislabelled(), "--transformers", "3"]);
    expect([status, stderr]).toEqual([2, expect.stringContaining("5.27.1")]);
  });

  it("is part of the lock", async () => {
    const config = join(scratchFolder({ "chatgate.yaml": "version: 1\n" }), "chatgate.yaml");
    const rules = async (options) => (await check({ config, ...options })).models[0].findings.map(({ rule }) => rule);
    await add("m", mislabelled(), { config, transformers: "5.27.1" });
    expect(await rules()).not.toContain("transformers-changed");
    expect(await rules({ transformers: "5.17.0" })).toEqual(
      expect.arrayContaining(["transformers-changed", "token-mismatch"]),
    );

    writeFileSync(config, readFileSync(config, "utf8").replace("5.27.1", "5.17"));
    expect((await diff("lock:m", "m", { config })).ids).toHaveLength(1);
    await record({ config, reason: "For vLLM" });
    expect(await rules()).not.toContain("transformers-changed");
  });

  it("refuses one that is not reproduced, or that the server cannot run with", async () => {
    await expect(loadModel(tinyFolder(), { transformers: "4.57.6" })).rejects.toThrow(/choose 5\.17\.0 or 5\.27\.1/);
    await expect(loadModel(tinyFolder(), { transformers: "5.27.1", as: "vllm" })).rejects.toThrow(/vllm does not run/);
  });
});
