import { stringifyJson } from "../../src/chat/json.ts";
import { BUILT_IN_CASES } from "../../src/conversation/built-in-cases.ts";
import { checkContracts } from "../../src/checks/contract/check.ts";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { bareModel } from "../support/bare-model.js";
import { corpusTemplateNames, corpusText } from "../support/corpus.js";
import { lacks, references, root } from "../support/references.js";

const findings = [];

const valuesIn = ({ message, request }) =>
  [...message.matchAll(/\(((?:messages|tools)\[[^)]*)\)/g)].map(([, path]) =>
    path.match(/[\w$]+/g).reduce((value, step) => value[step], request),
  );
const firstQuote = (message) => JSON.parse(/: ("(?:[^"\\]|\\.)*")$/.exec(message)[1]).replace(/…$/, "");
const showsQuote = (finding, { text }) => text.includes(firstQuote(finding.message));
const afterQuestion = (text) => text.slice(text.lastIndexOf("next train leave"));

function differsAsSaid({ message }, { text }) {
  const [, at, ...sides] =
    /character (\d+): expected (".*"|the end of the prompt), got ("(?:[^"\\]|\\.)*"|the end of the prompt)/.exec(
      message,
    );
  const [expected, got] = sides.map((side) => (side.startsWith('"') ? JSON.parse(side).replace(/…$/, "") : ""));
  const rest = Array.from(text).slice(Number(at)).join("");
  return expected !== got && rest.startsWith(got);
}

/** What transformers' own output must show if a finding is true. Nothing here uses our renderer or its traces. */
const EVIDENCE = {
  "render-crash": (_, { error }) => error !== undefined && error !== "TemplateError",
  "generation-prompt": (finding, { text }) =>
    text.includes(JSON.parse(/("(?:[^"\\]|\\.)*")$/.exec(finding.message)[1]).replace(/…$/, "")),
  prefill: ({ key }, { text, error }) => (key === "trimmed" ? text.endsWith("leaves at") : error === "ValueError"),
  "forms-differ": differsAsSaid,
  "prefix-broken": differsAsSaid,
  "turn-unclosed": showsQuote,
  "request-refused": (_, { error }) => error === "TemplateError",
  "python-spelling": (finding, output) =>
    showsQuote(finding, output) && /None|True|False|'/.test(firstQuote(finding.message)),
  "field-escaped": (finding, output) =>
    showsQuote(finding, output) && !valuesIn(finding).some((value) => output.text.includes(`\n${value}`)),
  "indentation-leak": showsQuote,
  "date-fixed": ({ message }, { text }) => text.includes(/"(.*)"/.exec(message)[1]),
  "field-reordered"(finding, { text }) {
    const [early, late] = valuesIn(finding).map((value) => text.indexOf(value));
    return early !== -1 && early < late;
  },
  "field-lost"(finding, { text }) {
    const [value] = valuesIn(finding);
    if (typeof value !== "string") return undefined;
    // A call's name is also among the definitions and may be beside its result, but its arguments are not.
    if (finding.key === "a tool call") return !afterQuestion(text).includes(value === "find_train" ? "Lund" : "Quiet");
    // A tool's name is also in its calls, but its description is not.
    return !text.includes(finding.key === "a tool's definition" && value === "find_train" ? "Look up the next" : value);
  },
};

describe.skipIf(lacks("corpus"))("the stock templates", () => {
  beforeAll(async () => {
    for (const template of corpusTemplateNames()) {
      const subject = { model: bareModel(corpusText("templates", template)), cases: BUILT_IN_CASES, variables: {} };
      findings.push(...(await checkContracts(subject, {})).findings.map((finding) => ({ ...finding, template })));
    }
  });

  it("have no blocking fault, but for two that crash on a plain chat", () => {
    expect(findings.filter(({ note }) => !note)).toMatchObject([
      { rule: "render-crash", template: expect.stringContaining("MiroThinker") },
      { rule: "render-crash", template: expect.stringContaining("firefunction") },
    ]);
  });

  it("have as many findings as the docs say", () => {
    const page = readFileSync(join(root, "docs/contracts.md"), "utf8");
    const stated = [...page.matchAll(/`([a-z-]+)` +\| +(\d+) /g)].map(([, id, count]) => [id, Number(count)]);
    const counted = (id) => new Set(findings.filter(({ rule }) => rule === id).map(({ template }) => template)).size;
    expect(Object.fromEntries(stated)).toEqual(Object.fromEntries(findings.map(({ rule }) => [rule, counted(rule)])));
  });

  it.skipIf(lacks("baselinePython"))("show each finding in real transformers too", () => {
    const shown = findings.filter(({ rule }) => rule in EVIDENCE);
    const input = stringifyJson(shown.map(({ template, request }) => [template, request]));
    const args = ["-B", join(import.meta.dirname, "render.py"), references.corpus];
    const outputs = JSON.parse(
      execFileSync(references.baselinePython, args, { input, maxBuffer: 1 << 28, stdio: "pipe" }),
    );
    const verdicts = shown.map((finding, index) => EVIDENCE[finding.rule](finding, outputs[index]));
    const unconfirmed = shown
      .filter((_, index) => verdicts[index] === false)
      .map(({ template, message }) => `${template}: ${message}`);
    expect(unconfirmed, unconfirmed.join("\n")).toEqual([]);
    expect(verdicts.filter(Boolean).length).toBeGreaterThan(650);
  });
});
