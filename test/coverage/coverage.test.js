import { BUILT_IN_CASES } from "../../src/conversation/built-in-cases.ts";
import { clockOf } from "../../src/conversation/clock.ts";
import { coveringCases } from "../../src/explore/coverage/covering-cases.ts";
import { reachedBranches } from "../../src/explore/coverage/reached.ts";
import { describe, expect, test } from "vitest";
import { bareModel } from "../support/bare-model.js";
import { corpusTemplateNames, corpusText } from "../support/corpus.js";
import { lacks } from "../support/references.js";

const CONTENTS = "{% for m in messages %}{{ m.content }}{% endfor %}";
const plain = BUILT_IN_CASES.filter(({ name }) => name === "plain");

const cover = (model, cases = BUILT_IN_CASES) => coveringCases({ model, cases, variables: {} });
const branchesOf = (model) => model.compiled(model.files.templates[0]).jinja.branches;
const reached = (model, cases) => reachedBranches(model, cases).get("default");
const render = (model, each) => model.render(each.request, { now: clockOf(each) });

describe("reached branches", () => {
  const kinds = (source) => {
    const model = bareModel(source);
    return [...reached(model, plain)].map((id) => branchesOf(model)[id].kind);
  };

  test("are the sides that a case takes", () => {
    expect(kinds("{% if tools %}a{% endif %}{{ 'b' if add_generation_prompt }}")).toEqual(["else", "then"]);
  });

  test("include the branch in which the template refuses", () => {
    expect(kinds("{% if not tools %}{{ raise_exception('No tools.') }}{% endif %}")).toEqual(["then"]);
  });

  test("are none for a template that does not parse", () => {
    expect(reachedBranches(bareModel("{% if %}"), plain).size).toBe(0);
  });
});

describe("covering cases", () => {
  test.each([
    "messages[0].role == 'critic'",
    "style is defined and style == 'terse'",
    "budget is defined and budget > 4096",
    "documents and documents | length > 2",
    "tools and tools[0].function.parameters.properties.values() | selectattr('type', 'eq', 'array') | list",
    "messages[-1].name is string",
    "'refund' in messages[-1].content",
    "messages | length == 17",
    "strftime_now('%m') == '12'",
  ])("reach `%s`", (condition) => {
    const model = bareModel(`{% if ${condition} %}RARE{% endif %}${CONTENTS}`);
    expect(cover(model, plain).filter((each) => render(model, each).includes("RARE"))).not.toEqual([]);
  });

  test.each([
    "{% if messages | length > 11 %} {% endif %}",
    "{{ ' ' if messages | length > 11 }}",
    "{{ ' ' * (messages | length > 11) }}",
    "{{ ' ' * (messages | length // 12) }}",
    "{% for m in messages[11:] %} {% endfor %}",
  ])("reach one space in a long conversation: %s", (edit) => {
    const [before, after] = [bareModel(CONTENTS), bareModel(edit + CONTENTS)];
    const differing = cover(after).filter((each) => render(before, each) !== render(after, each));
    expect(differing).not.toEqual([]);
    for (const { request } of differing) expect(request.messages.length).toBeGreaterThan(11);
  });

  test("are none when the cases reach everything, or the template does not parse", () => {
    expect(cover(bareModel(`{% if tools %}a{% endif %}${CONTENTS}`))).toEqual([]);
    expect(cover(bareModel("{% if %}"))).toEqual([]);
  });

  test("carry the deployment's variables", () => {
    const model = bareModel(`{% if 'refund' in messages[-1].content %}{{ shop }}{% endif %}${CONTENTS}`);
    const [generated] = coveringCases({ model, cases: plain, variables: { shop: "Tartu Books" } });
    expect(render(model, generated)).toContain("Tartu Books");
  });
});

describe.skipIf(lacks("corpus"))("real templates", () => {
  test("Qwen3's is covered whole, by the same few cases each time, and a second pass adds none", () => {
    const model = bareModel(corpusText("templates", "trl--qwen3.jinja"));
    const added = cover(model);
    expect(reached(model, [...BUILT_IN_CASES, ...added]).size).toBe(branchesOf(model).length);
    expect(added.length).toBeLessThanOrEqual(10);
    expect(cover(model)).toEqual(added);
    expect(cover(model, [...BUILT_IN_CASES, ...added])).toEqual([]);
  });

  test("nine branches in ten are reached, on a third of the corpus", () => {
    const models = corpusTemplateNames()
      .filter((_, index) => index % 3 === 0)
      .map((name) => bareModel(corpusText("templates", name)));
    const total = (count) => models.reduce((sum, model) => sum + count(model), 0);
    const taken = total((model) => reached(model, [...BUILT_IN_CASES, ...cover(model)]).size);
    expect(taken / total((model) => branchesOf(model).length)).toBeGreaterThan(0.9);
  });
});
