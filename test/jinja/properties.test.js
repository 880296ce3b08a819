import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringifyJson } from "../../src/chat/json.ts";
import { corpusTemplateNames, corpusText } from "../support/corpus.js";
import { lacks, references } from "../support/references.js";
import { compareWithReference, compile, OPTIONS, outcome } from "./support/compare.js";
import { cases, damaged, prefillRequests, requests, statementTemplates, templates } from "./support/generate.js";

const seed = 20_260_305;

// The newest transformers copies a message's reasoning under a second name, which the corpus's release does not.
const withoutReasoning = requests.filter(({ messages }) =>
  messages.every((message) => !("reasoning_content" in message)),
);

describe.each([
  ["baselinePython", requests],
  ["python", withoutReasoning],
])("against transformers in %s", (python, conversations) => {
  it.skipIf(lacks(python))("generated templates, whole and damaged, give the same text and generation spans", () => {
    const generated = fc.sample(cases(fc.oneof(templates, templates, damaged(templates)), conversations), {
      seed,
      numRuns: 1200,
    });
    const { differences, rendered, refused } = compareWithReference(generated, references[python]);
    expect(differences).toEqual([]);
    expect(rendered).toBeGreaterThan(600);
    expect(refused.length).toBeLessThan(50);
  });
});

it.skipIf(lacks("baselinePython", "corpus"))(
  "real templates give transformers' text on generated conversations",
  () => {
    const generated = corpusTemplateNames().flatMap((name, index) => {
      const source = corpusText("templates", name);
      return fc.sample(requests, { seed: seed + index, numRuns: 4 }).map((request) => ({ source, request }));
    });
    const prefills = fc
      .sample(prefillRequests, { seed, numRuns: generated.length / 2 })
      .map((request, index) => ({ source: generated[2 * index].source, request }));
    const { differences, rendered, refused } = compareWithReference([...generated, ...prefills]);
    expect([...differences, ...refused]).toEqual([]);
    expect(rendered).toBeGreaterThan(250);
  },
);

it("a traced render gives the plain text, and its spans cover that text in order", () => {
  const property = fc.property(cases(templates), fc.boolean(), ({ source, request }, intercepted) => {
    const options = { ...OPTIONS, intercept: intercepted ? (_node, value) => value : undefined };
    const trace = outcome(() => compile(source).trace(request, options));
    expect(trace.text ?? trace).toEqual(outcome(() => compile(source).render(request, OPTIONS)));
    if (trace.error) return;
    expect([0, ...trace.spans.map(({ end }) => end)]).toEqual([
      ...trace.spans.map(({ start }) => start),
      trace.text.length,
    ]);
    expect(trace.spans.filter(({ start, end, origin, site }) => start >= end || !origin || !site)).toEqual([]);
  });
  fc.assert(property, { seed, numRuns: 1200 });
});

it("no render, finished or failed, changes its request or the next render", () => {
  const property = fc.property(fc.oneof(statementTemplates, templates), requests, requests, (source, first, second) => {
    const used = outcome(() => compile(source));
    fc.pre(!used.error);
    const before = stringifyJson(first);
    for (const method of ["render", "trace"]) {
      outcome(() => used[method](first, OPTIONS));
      expect(outcome(() => used[method](second, OPTIONS))).toEqual(
        outcome(() => compile(source)[method](second, OPTIONS)),
      );
    }
    expect(stringifyJson(first)).toBe(before);
  });
  fc.assert(property, { seed, numRuns: 400 });
});
