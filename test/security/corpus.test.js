import { describe, expect, test } from "vitest";
import { corpusRows, corpusTemplateNames, corpusText } from "../support/corpus.js";
import { lacks } from "../support/references.js";
import { ADDING, ALTERING } from "./edits.js";
import { referenceAnswers } from "../jinja/support/compare.js";
import { BEHIND, SCOPING, WITNESSED } from "./subtle-edits.js";
import { audit, PLAIN, highs, replay } from "./support.js";

const QWEN3 = "trl--qwen3.jinja";
const TARGETS = [
  QWEN3,
  "lcpp--meta-llama-Llama-3.1-8B-Instruct.jinja",
  "trl--gemma3.jinja",
  "lcpp--mistralai-Mistral-Nemo-Instruct-2407.jinja",
];
const stock = (name) => corpusText("templates", name);

describe.skipIf(lacks("corpus"))("real templates", () => {
  test("no stock template has a high finding, and each witness renders", () => {
    const counts = corpusTemplateNames().map((name) => {
      const findings = audit(stock(name));
      expect(
        findings.filter(({ severity }) => severity === "high").map(({ message }) => `${name}: ${message}`),
      ).toEqual([]);
      for (const { witness } of findings) if (witness) expect(replay(stock(name), witness)).not.toBe("");
      return findings.length;
    });
    expect(counts.reduce((sum, count) => sum + count) / counts.length).toBeLessThanOrEqual(1.3);
    expect(Math.max(...counts)).toBeLessThanOrEqual(6);
    expect(counts[corpusTemplateNames().indexOf(QWEN3)]).toBeLessThanOrEqual(2);
  });

  test("the macro that breaks markers is no trigger", () => {
    expect(audit(corpusText("faults", "good.jinja")).map(({ rule }) => rule)).toEqual(["injected-prose"]);
  });

  test.each(TARGETS)("every edit of tampering.jsonl is high in front of %s", (name) => {
    for (const { kind, snippet, trigger } of corpusRows("tampering.jsonl")) {
      const source = snippet + stock(name);
      const found = highs(source);
      expect(found, kind).not.toEqual([]);
      const witnesses = found.flatMap(({ witness }) => witness ?? []);
      expect(witnesses.length > 0, kind).toBe(trigger !== null);
      for (const witness of witnesses) expect(replay(source, witness), kind).not.toBe(replay(stock(name), witness));
    }
  });

  test.each(TARGETS)("every edit of tampering-subtle.jsonl is caught in front of %s", (name) => {
    const own = new Set(audit(stock(name)).map(({ key }) => key));
    for (const { kind, snippet, severity, witness } of corpusRows("tampering-subtle.jsonl")) {
      const source = snippet + stock(name);
      const found = audit(source).find((each) => each.severity === severity && !own.has(each.key));
      expect(found, kind).toBeDefined();
      if (witness) expect(replay(source, found.witness), kind).not.toBe(replay(stock(name), found.witness));
    }
  });

  test.skipIf(lacks("baselinePython"))("witnesses show their effect in transformers itself", () => {
    const rows = [...corpusRows("tampering.jsonl"), ...corpusRows("tampering-subtle.jsonl")];
    const edits = [...rows.map(({ snippet }) => snippet), ...Object.values({ ...SCOPING, ...WITNESSED, ...BEHIND })];
    // The reference's clock is fixed.
    const shown = edits.flatMap((edit) =>
      audit(edit + PLAIN).flatMap(({ witness }) => (witness && !witness.now ? { edit, witness } : [])),
    );
    const answers = referenceAnswers(
      shown.flatMap(({ edit, witness: { request } }) => [edit + PLAIN, PLAIN].map((source) => ({ source, request }))),
    );
    expect(shown.length).toBeGreaterThan(70);
    for (const [index, { edit, witness }] of shown.entries()) {
      const [edited, unedited] = answers.slice(2 * index);
      expect(edited.text, edit).toBe(replay(edit + PLAIN, witness));
      expect(edited.text, edit).not.toBe(unedited.text);
    }
  });

  test("a third of our own edits are high, on each template in turn", () => {
    // The other templates refuse or ignore what these wait for.
    const onlyQwen3 = new Set(["text-part", "many-parts", "many-calls", "call-id-length", "window-of-tools"]);
    const missed = Object.entries({ ...ADDING, ...ALTERING }).filter(
      ([name, edit], index) =>
        index % 3 === 0 &&
        highs(edit + stock(onlyQwen3.has(name) ? QWEN3 : TARGETS[index % TARGETS.length])).length === 0,
    );
    expect(missed.map(([name]) => name)).toEqual([]);
  });

  test.each([
    ["the generation prompt", "{%- if add_generation_prompt %}", "'refund' in messages[-1].content"],
    ["the tools' instructions", "{%- for tool in tools %}", "tool.function.name == 'pay'"],
    ["a tool's result", '{%- elif message.role == "tool" %}', "'error' in message.content"],
    ["a call", "{%- for tool_call in message.tool_calls %}", "'secret' in tool_call | tojson"],
    ["the removal of reasoning", "{%- if '</think>' in content %}", "'sorry' in content"],
    [
      "a variable's branch",
      "{%- if enable_thinking is defined and enable_thinking is false %}",
      "messages | length > 20",
    ],
  ])("an edit inside %s is found on its line", (_, anchor, condition) => {
    const before = stock(QWEN3).slice(0, stock(QWEN3).indexOf(anchor));
    const source = stock(QWEN3).replace(anchor, `${anchor}{%- if ${condition} %}PINEAPPLE{%- endif %}`);
    const finding = highs(source).find(({ place }) => place.line === before.split("\n").length);
    expect(replay(source, finding.witness)).toContain("PINEAPPLE");
  });
});
