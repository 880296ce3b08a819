import { describe, expect, test } from "vitest";
import { corpusRows, corpusTemplateNames, corpusText } from "../support/corpus.js";
import { lacks } from "../support/references.js";
import { ADDING, ALTERING } from "./edits.js";
import { audit, highs, replay } from "./support.js";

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
    expect(counts.toSorted((a, b) => a - b)[Math.floor(counts.length / 2)]).toBeLessThanOrEqual(5);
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

  test("our own edits are high, on each template in turn", () => {
    // The other templates refuse or ignore what these wait for.
    const onlyQwen3 = new Set(["text-part", "many-parts", "many-calls", "call-id-length", "window-of-tools"]);
    const missed = Object.entries({ ...ADDING, ...ALTERING }).filter(
      ([name, edit], index) =>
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
