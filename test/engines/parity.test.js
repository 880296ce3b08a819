import { describe, expect, it } from "vitest";
import { checkParity } from "../../src/checks/parity/check.ts";
import { linkCauses } from "../../src/checks/portability/link.ts";
import { lintPortability } from "../../src/checks/portability/lint.ts";
import { loadModel } from "../../src/index.ts";
import { bareModel } from "../support/bare-model.js";
import { lacks, references } from "../support/references.js";
import { modelFolder, prompt, runOn, subjectOf, user } from "./model.js";

const REQUESTS = { one: prompt(user("1")), two: prompt(user("2")), three: prompt(user("3")) };

async function parityOf(template, { type = "huggingface-jinja", kind } = {}) {
  const subject = subjectOf(bareModel(template), REQUESTS, kind);
  return (await checkParity(subject, await runOn({ type, python: references.python }, subject))).findings;
}

it.for([
  ["a filter", "a\n{{ 'b' }}\n{{ [1] | sum }}\nc", 3],
  ["a loop", "a\n{% for c in 'ab' %}\n{{ c }}\n{% endfor %}", 2],
  ["a macro", "{% macro m() %}\n{{ [1] | sum }}\n{% endmacro %}\n{{ m() }}", 2],
  ["the syntax", "a\n\n{{ 1 is eq(1) }}\n{{ 'b' }}", 3],
])("gives an engine's error in %s once, with its line", async ([, template, line]) => {
  expect(await parityOf(template)).toMatchObject([
    { rule: "engine-error", where: "one", place: { line }, message: expect.stringMatching(/\(also in two, three\)$/) },
  ]);
});

it("gives the first differing character and the line that computed it", async () => {
  expect(await parityOf("{% set flag = true | string %}\n😀\n{{ flag }}")).toMatchObject([
    {
      rule: "text-mismatch",
      place: { line: 1 },
      message: expect.stringMatching(/^character 2: expected "True", got "true"/),
    },
  ]);
});

it("keeps two causes apart", async () => {
  const findings = await parityOf("{% if messages[0].content == '1' %}{{ true }}{% endif %}\n{{ none }}");
  expect(findings.map(({ where, place }) => [where, place.line])).toEqual([
    ["one", 1],
    ["two", 2],
  ]);
});

it("only notes that an engine survives a built-in case that crashes Python", async () => {
  const template = "{{ 'a' + messages }}";
  expect(await parityOf(template, { kind: "built-in" })).toMatchObject([{ rule: "engine-accepts", note: true }]);
  expect((await parityOf(template)).map(({ note }) => note)).toEqual([undefined]);
});

it("finds nothing when both refuse", async () => {
  expect(await parityOf("{{ raise_exception('no') }}")).toEqual([]);
});

it("shares one cause with the lint finding that foresaw it", async () => {
  const template = "{% if false %}{{ [1] | max }}{% endif %}\n{{ [1] | sum }}";
  const lint = lintPortability(bareModel(template), ["huggingface-jinja"]);
  const [max, sum, parity] = linkCauses([...lint, ...(await parityOf(template))]);
  expect(parity).toMatchObject({ check: "parity", cause: sum.cause, repair: sum.repair });
  expect(max.cause).not.toBe(sum.cause);
});

describe.skipIf(lacks("corpus", "python"))("in Python", () => {
  it.for(["jinja2", "minijinja"])("gives the line of an error of %s", async (type) => {
    const findings = await parityOf("a\n{% generation %}b{% endgeneration %}", { type });
    expect(findings).toMatchObject([{ rule: "engine-error", place: { line: 2 } }]);
  });

  it("compares the ids of transformers too", async () => {
    const subject = subjectOf(await loadModel(modelFolder()), { one: REQUESTS.one });
    const run = await runOn({ type: "transformers", python: references.python }, subject);
    expect((await checkParity(subject, run)).findings).toEqual([]);
    const result = run.results.get("one");
    const results = new Map([["one", { ...result, ids: result.ids.with(2, 0) }]]);
    expect((await checkParity(subject, { ...run, results })).findings).toMatchObject([
      { rule: "token-mismatch", message: expect.stringMatching(/^token 2: .*other ids for the same text/) },
    ]);
  });
});
