import { checkParsers } from "../../src/checks/parsers/check.ts";
import { parserFacts } from "../../src/checks/parsers/facts.ts";
import { bareFiles } from "../../src/model/bare.ts";
import { LoadedModel } from "../../src/model/loaded-model.ts";
import { openModel } from "../../src/model/open.ts";
import { REASONING_PARSER_NAMES, TOOL_PARSER_NAMES } from "../../src/servers/parsers/names.ts";
import { behind } from "../../src/servers/serve.ts";
import { describe, expect, it } from "vitest";
import { edited, SOUND } from "../contract/models.js";
import { bareModel } from "../support/bare-model.js";
import { corpusModel, corpusText } from "../support/corpus.js";
import { lacks } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { DESCRIBED, DOUBTFUL, FORMATS, writing } from "./formats.js";

const subjectOf = (source, variables = {}) => ({
  model: typeof source === "string" ? bareModel(source) : source,
  cases: [],
  variables,
});
const findingsOf = async (source, parsers, variables) =>
  (await checkParsers(subjectOf(source, variables), parsers)).findings;
const messageOf = async (...given) => (await findingsOf(...given))[0]?.message;

it.each([
  ["llama3_json", FORMATS.llama3_json],
  ["mistral, xlam", FORMATS.mistral],
  ["mistral", writing("{% for c in calls %}[TOOL_CALLS]{{ c.name }}[ARGS]{{ c.arguments | tojson }}{% endfor %}")],
  ["pythonic, llama4_pythonic", FORMATS.pythonic],
  ["granite", FORMATS.granite],
  ["none", writing("{% for c in calls %}Calling {{ c.name }} with {{ c.arguments | tojson }}{% endfor %}")],
])("names %s as the only fit", async (names, template) => {
  expect((await parserFacts(subjectOf(template))).vllm_tool_parsers).toBe(names);
});

it.each(["{{ '[' * 7900 }}", "<|tool_call>call:find_train{{ '[' * 3900 ~ ']' * 3900 }}<tool_call|>"])(
  "finds no fit in a reply that is nested without end: %s",
  async (call) => {
    expect((await parserFacts(subjectOf(writing(`${call}{{ calls[0].name }}`)))).vllm_tool_parsers).toBe("none");
  },
);

it("accepts every name that the first edition did", () => {
  const tools =
    "deepseek_v3 deepseek_v31 deepseekv3 deepseekv31 gemma4 glm45 glm47 gpt-oss hermes kimi_k2 llama3 llama3_json llama4_pythonic mistral openai pythonic qwen qwen25 qwen3_coder qwen3_xml";
  const reasoning =
    "deepseek-r1 deepseek-v3 deepseek_r1 deepseek_v3 gemma4 glm45 gpt-oss kimi_k2 mistral openai_gptoss qwen3";
  expect(TOOL_PARSER_NAMES).toEqual(expect.arrayContaining(tools.split(" ")));
  expect(REASONING_PARSER_NAMES).toEqual(expect.arrayContaining(reasoning.split(" ")));
});

describe("a configured parser", () => {
  it("passes under either server's name", async () => {
    expect(await findingsOf(SOUND, { toolParser: "hermes", reasoningParser: "glm45" })).toEqual([]);
    expect(await findingsOf(SOUND, { toolParser: "qwen25", reasoningParser: "qwen3" })).toEqual([]);
  });

  it("needs the name that the chosen server has", async () => {
    const served = await behind(bareModel(SOUND), "vllm");
    expect(await findingsOf(served, { toolParser: "hermes", reasoningParser: "qwen3" })).toEqual([]);
    expect(await messageOf(served, { toolParser: "qwen25" })).toMatch(/not a name that vllm has.*these fit: hermes/);
  });

  it("fails with the line and the parsers that fit, on a lock of any edition", async () => {
    const [finding] = await findingsOf(SOUND, { toolParser: "mistral" });
    expect(finding).toMatchObject({ check: "expect", rule: "tool-parser", place: { line: 27 }, since: 1 });
    expect(finding.message).toMatch(/finds no call.*these fit: hermes/);
  });

  it.each([
    ["cannot read the arguments", ["given if given is string else given | tojson", "given | tojson | tojson"]],
    ['reads the name "find_train"', ["call.function.name", "'functions.' ~ call.function.name"]],
    ['loses the argument "sleeper"', ["given | tojson", "dict(given.items() | selectattr(1)) | tojson"]],
    ["finds 1 instead of 2 calls", ["'}</tool_call>'", "'}</tool_call>' if loop.first else '}'"]],
  ])("says that it %s", async (problem, edit) => {
    expect(await messageOf(edited(...edit), { toolParser: "hermes" })).toContain(problem);
  });

  it("fails on a template that writes no calls", async () => {
    expect(await messageOf(writing(""), { toolParser: "hermes" })).toContain("refuses or drops every tool call");
  });

  it("fails on reasoning in other markers, in an unclosed block, or never written", async () => {
    const unclosed = edited("turn.reasoning_content ~ '</think>'", "turn.reasoning_content");
    expect(await findingsOf(SOUND, { reasoningParser: "mistral" })).toMatchObject([{ rule: "reasoning-parser" }]);
    expect(await findingsOf(unclosed, { reasoningParser: "qwen3" })).toHaveLength(1);
    expect(await findingsOf(writing(""), { reasoningParser: "qwen3" })).toHaveLength(1);
  });
});

describe("a response_template", () => {
  const { template, responseTemplate } = DESCRIBED.tags;
  const describedAs = (given) => new LoadedModel({ ...bareFiles(template), responseTemplate: given });
  const BOTH = { toolParser: "hf", reasoningParser: "hf" };

  it("is read from the tokenizer config, and gives the hf parser", async () => {
    const config = JSON.stringify({ chat_template: template, response_template: responseTemplate });
    const model = await openModel(`${scratchFolder({ "tokenizer_config.json": config })}/tokenizer_config.json`);
    expect(await parserFacts(subjectOf(model))).toMatchObject({
      vllm_tool_parsers: "hf",
      vllm_reasoning_parsers: "hf",
    });
    expect(await findingsOf(model, BOTH)).toEqual([]);
    expect(await messageOf(model, { ...BOTH, reasoningParser: "qwen3" })).toContain(
      "does not start with it beside qwen3",
    );
  });

  it.each([
    ["has no response_template", undefined],
    ["at version", DOUBTFUL.laterVersion],
    ["at its top", "text"],
    ["no tool_calls field", DOUBTFUL.noCalls],
    ["finds no call", DESCRIBED.wrongMarkers.responseTemplate],
  ])("fails the hf parser with: %s", async (problem, given) => {
    expect(await messageOf(describedAs(given), { toolParser: "hf" })).toContain(problem);
  });

  it("cannot hang the check with a pattern that backtracks", async () => {
    const fields = { tool_calls: { open_pattern: "(.*)*(.*)*(.*)*\\x00" } };
    expect(await messageOf(describedAs({ ...responseTemplate, fields }), { toolParser: "hf" })).toContain(
      "finds no call",
    );
  });
});

describe.skipIf(lacks("corpus"))("on stock templates", () => {
  const stock = (name) => corpusText("templates", `${name}.jinja`);

  it.each([
    ["trl--qwen3", "hermes", "qwen3"],
    ["lcpp--Qwen3-Coder", "qwen3_coder", "none"],
    ["lcpp--meta-llama-Llama-3.1-8B-Instruct", "llama3_json", "none"],
    ["lcpp--mistralai-Mistral-Nemo-Instruct-2407", "mistral", "none"],
    ["lcpp--mistralai-Ministral-3-14B-Reasoning-2512", "mistral", "mistral"],
    ["lcpp--Mistral-Small-3.2-24B-Instruct-2506", "none", "none"],
    ["trl--deepseekv3", "deepseek_v3", "deepseek_r1"],
    ["lcpp--deepseek-ai-DeepSeek-R1-Distill-Llama-8B", "deepseek_v3", "deepseek_r1"],
    ["lcpp--deepseek-ai-DeepSeek-V3.1", "deepseek_v31", "deepseek_v3"],
    ["lcpp--deepseek-ai-DeepSeek-V3.2", "deepseek_v32", "deepseek_v3"],
    ["lcpp--GLM-4.6", "glm45", "glm45"],
    ["lcpp--GLM-4.7-Flash", "glm47", "glm45"],
    ["lcpp--GLM-5.2", "glm45", "glm45"],
    ["lcpp--openai-gpt-oss-120b", "openai", "openai_gptoss"],
    ["lcpp--moonshotai-Kimi-K2", "kimi_k2", "none"],
    ["lcpp--google-gemma-4-31B-it", "gemma4", "gemma4"],
    ["lcpp--Apertus-8B-Instruct", "apertus", "none"],
    ["lcpp--GigaChat3-10B-A1.8B", "gigachat3", "none"],
    ["ollama--glimmer", "muse_glimmer", "muse_glimmer"],
    ["ollama--laguna_v8", "poolside_v1", "poolside_v1"],
    ["trl--gemma3", "none", "none"],
  ])("%s fits %s and %s", async (name, tools, reasoning) => {
    const facts = await parserFacts(subjectOf(stock(name)));
    expect(facts.vllm_tool_parsers.split(", ")).toContain(tools);
    expect(facts.vllm_reasoning_parsers.split(", ")).toContain(reasoning);
  });

  it.each([
    ["kimi_k2", "loses one that the model starts without closing its reasoning"],
    ["deepseek_v3", "by default, it leaves the reasoning in the answer"],
    ["deepseek_r1", "with enable_thinking off, it returns the answer as reasoning"],
  ])("%s fails on Qwen3, which the first edition let pass", async (reasoningParser, problem) => {
    const findings = await findingsOf(stock("trl--qwen3"), { reasoningParser });
    expect(findings).toMatchObject([{ since: 2, message: expect.stringContaining(problem) }]);
  });

  it.each(["deepseek_r1", "deepseek_v3"])(
    "%s fits Qwen3 where the deployment sets thinking on",
    async (reasoningParser) => {
      expect(await findingsOf(stock("trl--qwen3"), { reasoningParser }, { enable_thinking: true })).toEqual([]);
    },
  );

  it.skipIf(lacks("tokenizers"))("fails on vLLM where its marker is no token of the vocabulary", async () => {
    const model = await openModel(corpusModel("llama2"));
    expect(await findingsOf(model, { toolParser: "mistral" })).toEqual([]);
    const findings = await findingsOf(await behind(model, "vllm"), { toolParser: "mistral" });
    expect(findings).toMatchObject([{ since: 2, message: expect.stringContaining('"[TOOL_CALLS]" is not a token') }]);
  });
});
