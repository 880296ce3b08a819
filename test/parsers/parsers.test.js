import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { checkParsers } from "../../src/checks/parsers/check.ts";
import { parserFacts } from "../../src/checks/parsers/facts.ts";
import { edited, SOUND } from "../contract/models.js";
import { bareModel } from "../support/bare-model.js";
import { corpusTemplateNames, corpusText } from "../support/corpus.js";
import { lacks } from "../support/references.js";

const subjectOf = (template) => ({ model: bareModel(template), cases: [], variables: {} });
const findingsOf = (template, parsers) => checkParsers(subjectOf(template), parsers).findings;

const writing = (calls) =>
  `{% for m in messages %}<|{{ m.role }}|>{{ m.content }}{% if m.tool_calls %}{% set calls = m.tool_calls | map(attribute='function') | list %}${calls}{% endif %}<|end|>{% endfor %}{{ '<|assistant|>' if add_generation_prompt }}`;

it.each([
  [
    "llama3_json",
    "{% for c in calls %}{{ {'name': c.name, 'parameters': c.arguments} | tojson }}{{ '; ' if not loop.last }}{% endfor %}",
  ],
  ["mistral", "[TOOL_CALLS]{{ calls | tojson }}"],
  ["mistral", "{% for c in calls %}[TOOL_CALLS]{{ c.name }}[ARGS]{{ c.arguments | tojson }}{% endfor %}"],
  [
    "pythonic, llama4_pythonic",
    "[{% for c in calls %}{{ c.name }}({% for k, v in c.arguments.items() %}{{ k }}={{ '%r' % (v,) }}{{ ', ' if not loop.last }}{% endfor %}){{ ', ' if not loop.last }}{% endfor %}]",
  ],
  ["none", "{% for c in calls %}Calling {{ c.name }} with {{ c.arguments | tojson }}{% endfor %}"],
])("names %s as the only fit", (names, calls) => {
  expect(parserFacts(subjectOf(writing(calls))).vllm_tool_parsers).toBe(names);
});

describe("a configured parser", () => {
  it("passes under either server's name", () => {
    expect(findingsOf(SOUND, { toolParser: "hermes", reasoningParser: "deepseek-r1" })).toEqual([]);
    expect(findingsOf(SOUND, { toolParser: "qwen25", reasoningParser: "qwen3" })).toEqual([]);
  });

  it("fails with the line and the parsers that fit", () => {
    const [finding] = findingsOf(SOUND, { toolParser: "mistral" });
    expect(finding).toMatchObject({ check: "expect", rule: "tool-parser", place: { line: 27 } });
    expect(finding.message).toMatch(/finds no call.*these fit: hermes/);
  });

  it.each([
    ["cannot read the arguments", ["given if given is string else given | tojson", "given | tojson | tojson"]],
    ['reads the name "track_parcel"', ["call.function.name", "'functions.' ~ call.function.name"]],
    ['loses the argument "insured"', ["given | tojson", "dict(given.items() | selectattr(1)) | tojson"]],
    ["finds 1 instead of 2 calls", ["'}</tool_call>'", "'}</tool_call>' if loop.first else '}'"]],
  ])("says that it %s", (problem, edit) => {
    expect(findingsOf(edited(...edit), { toolParser: "hermes" })[0].message).toContain(problem);
  });

  it("fails on a template that writes no calls", () => {
    expect(findingsOf(writing(""), { toolParser: "hermes" })[0].message).toContain("refuses or drops every tool call");
  });

  it("fails on reasoning in other markers, in an unclosed block, or never written", () => {
    const unclosed = edited("turn.reasoning_content ~ '</think>'", "turn.reasoning_content");
    expect(findingsOf(SOUND, { reasoningParser: "mistral" })).toMatchObject([{ rule: "reasoning-parser" }]);
    expect(findingsOf(unclosed, { reasoningParser: "qwen3" })).toHaveLength(1);
    expect(findingsOf(writing(""), { reasoningParser: "qwen3" })).toHaveLength(1);
  });
});

describe.skipIf(lacks("corpus"))("on stock templates", () => {
  const factsOf = (name) => parserFacts(subjectOf(corpusText("templates", name)));

  it.each([
    ["trl--qwen3", "hermes", "qwen3"],
    ["lcpp--Qwen3-Coder", "qwen3_coder", "none"],
    ["lcpp--meta-llama-Llama-3.1-8B-Instruct", "llama3_json", "none"],
    ["lcpp--mistralai-Mistral-Nemo-Instruct-2407", "mistral", "none"],
    ["lcpp--mistralai-Ministral-3-14B-Reasoning-2512", "mistral", "mistral"],
    ["trl--deepseekv3", "deepseek_v3", "deepseek_r1"],
    ["lcpp--deepseek-ai-DeepSeek-V3.1", "deepseek_v31", "deepseek_v3"],
    ["lcpp--GLM-4.6", "glm45", "glm45"],
    ["lcpp--GLM-4.7-Flash", "glm47", "glm45"],
    ["lcpp--openai-gpt-oss-120b", "openai", "openai_gptoss"],
    ["lcpp--moonshotai-Kimi-K2", "kimi_k2", "none"],
    ["lcpp--google-gemma-4-31B-it", "gemma4", "gemma4"],
    ["trl--gemma3", "none", "none"],
  ])("%s fits the parsers that are named after its family", (name, tools, reasoning) => {
    const facts = factsOf(`${name}.jinja`);
    expect(facts.vllm_tool_parsers.split(", ")).toContain(tools);
    expect(facts.vllm_reasoning_parsers.split(", ")).toContain(reasoning);
  });

  it("each parser fits as many as the docs say", () => {
    const fits = corpusTemplateNames().flatMap((name) => factsOf(name).vllm_tool_parsers.split(", "));
    const page = readFileSync(new URL("../../docs/parsers.md", import.meta.url), "utf8");
    const rows = [...page.matchAll(/^\| `(\w+)`.*\| +(\d+) +\|$/gm)].map(([, name, count]) => [name, Number(count)]);
    expect(rows).toHaveLength(12);
    expect(rows).toEqual(rows.map(([name]) => [name, fits.filter((each) => each === name).length]));
  });
});
