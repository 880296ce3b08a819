import { describe, expect, it } from "vitest";
import { parseJson } from "../../src/chat/json.ts";
import { corpusRows, corpusText } from "../support/corpus.js";
import { lacks, references } from "../support/references.js";
import { agrees, compile, isRefusedByName, OPTIONS, ourAnswer, outcome, referenceAnswers } from "./support/compare.js";

const matches = (answer, row) => agrees(answer, { ...row, generations: answer.generations });

describe.skipIf(lacks("corpus"))("the corpus", () => {
  it("renders every real template on every request as transformers does, plain and traced", () => {
    const requests = new Map(corpusRows("requests.jsonl").map((request) => [request.id, request]));
    const templates = new Map();
    const rows = corpusRows("renders.jsonl.gz");
    const wrong = rows.filter((row) => {
      if (!templates.has(row.template)) templates.set(row.template, compile(corpusText("templates", row.template)));
      const [template, request] = [templates.get(row.template), requests.get(row.request)];
      const answers = [
        outcome(() => ({ text: template.render(request, OPTIONS) })),
        outcome(() => template.trace(request, OPTIONS)),
      ];
      return answers.some((answer) => !matches(answer, row) || isRefusedByName(answer));
    });
    expect(rows).toHaveLength(3780);
    expect(wrong).toEqual([]);
  });

  it("matches the language rows, or refuses them by name", () => {
    const request = parseJson(corpusText("language-request.json"));
    const rows = corpusRows("language.jsonl").map((row) => ({ ...row, ours: ourAnswer({ ...row, request }) }));
    expect(rows).toHaveLength(301);
    expect(rows.filter((row) => !matches(row.ours, row)).map(({ ours }) => ours)).toEqual([
      { error: "unsupported", message: String.raw`the escape \N{BULLET} is not supported` },
    ]);
  });

  it.skipIf(lacks("python"))("differs from the newest transformers only where that renames a reasoning field", () => {
    const requests = new Map(corpusRows("requests.jsonl").map((request) => [request.id, request]));
    const rows = corpusRows("renders.jsonl.gz");
    const cases = rows.map((row) => ({
      source: corpusText("templates", row.template),
      request: requests.get(row.request),
    }));
    const answers = referenceAnswers(cases, references.python);
    const changed = rows.filter((row, index) => row.text !== answers[index].text);
    expect(changed.map(({ request, error }) => [request, error])).toEqual(
      Array.from({ length: 3 }, () => ["reasoning_prefill", "ValueError"]),
    );
  });
});
