import { describe, expect, it } from "vitest";
import { lintPortability } from "../../src/checks/portability/lint.ts";
import { PORTABILITY_TARGETS } from "../../src/checks/portability/targets.ts";
import { bareModel } from "../support/bare-model.js";
import { chatgate } from "../support/cli.js";
import { corpusPath, corpusText } from "../support/corpus.js";
import { lacks } from "../support/references.js";

const lint = (source, targets = PORTABILITY_TARGETS) => lintPortability(bareModel(source), targets);

it("finds a fault in a branch that nothing reaches, once for all its engines", () => {
  expect(lint("a\n{% if false %}{{ x | sum }}{{ y | sum }}{% endif %}")).toMatchObject([
    {
      rule: "missing-filter",
      message: 'on huggingface-jinja and llama.cpp, the filter "sum" is missing',
      place: { line: 2, column: 22 },
      repair: expect.stringContaining("loop"),
    },
  ]);
});

it("keeps to the targets that it is given", () => {
  expect(lint("{{ x | sum }}", ["minijinja"])).toEqual([]);
  expect(lint("{{ x | sum }}", ["llama.cpp"])).toMatchObject([{ engine: "llama.cpp" }]);
});

it("gives a finding the same key after an edit above it", () => {
  expect(lint("a\n\n{{ x | sum }}")[0].key).toBe(lint("{{ x | sum }}")[0].key);
});

it("leaves a template that does not parse to the check that reports it", () => {
  expect(lint("{{ x | sum ")).toEqual([]);
});

it("stops listing one problem after 25 lines", () => {
  expect(lint("{{ x | sum }}\n".repeat(1000))).toHaveLength(25);
});

it.for([
  ["{% for tool in tools %}{{ tool.function }}{% endfor %}", ["printed-value"]],
  ["{% set all = tools %}{% for tool in all[:] %}{{ 'a' ~ tool }}{% endfor %}", ["printed-value"]],
  ["{% set tool = tools[0] %}{% set tool = tool | tojson %}{{ tool }}", []],
  ["{% if tools is iterable %}a{% endif %}", ["type-test"]],
  ["{% if tools and tools is iterable %}a{% endif %}", []],
  ["{% if x is mapping %}a{% endif %}{{ x }}", []],
  ["{% if x is mapping %}{{ x }}{% endif %}", ["printed-value"]],
  ["{% if x is string %}{{ x | string }}{% endif %}", []],
  ["{% macro show(tools) %}{{ tools }}{% endmacro %}", []],
])("follows kinds of value through %s", ([source, rules]) => {
  expect(lint(source).map(({ rule }) => rule)).toEqual(rules);
});

describe.skipIf(lacks("corpus"))("on real templates", () => {
  it("scan flags both of SmolLM3's `| string`", async () => {
    const { stdout } = await chatgate(["scan", corpusPath("templates", "hub--SmolLM3-3B.jinja"), "--format", "json"]);
    const findings = JSON.parse(stdout).models[0].findings.filter(({ rule }) => rule === "printed-value");
    expect(findings.map(({ line }) => line)).toEqual([53, 61]);
  });

  it("has only notes for Qwen3", () => {
    expect(lint(corpusText("templates", "trl--qwen3.jinja")).filter(({ note }) => !note)).toEqual([]);
  });
});
