import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { RULES } from "../../src/checks/catalog.ts";
import { formatGithub } from "../../src/report/github.ts";
import { formatJunit } from "../../src/report/junit.ts";
import { formatMarkdown } from "../../src/report/markdown.ts";
import { formatSarif } from "../../src/report/sarif.ts";
import { root } from "../support/references.js";
import { markdownAsHtml, readCommands, readSarif, readXml } from "./readers.js";
import { finding, fleet, model, reportsHolding } from "./reports.js";

const moved = (where, id) => finding({ id, check: "golden", rule: "text-mismatch", where, cause: "one edit" });
const mixed = fleet(
  model({ name: "quiet", skipped: [{ check: "parity", reason: "no engine" }] }),
  model({
    findings: [
      moved("plain", "000001"),
      moved("system", "000002"),
      finding({ id: "000003", check: "portability", rule: "filter", status: "warning", embedded: true }),
      finding({ id: "000004", status: "reviewed", reason: "ours" }),
    ],
  }),
  model({ name: "lost", error: "the folder is missing" }),
);

describe("SARIF", () => {
  const run = readSarif(formatSarif(mixed));

  test("the schema refuses a wrong level", () => {
    expect(() => readSarif(formatSarif(mixed).replace('"level": "error"', '"level": "fatal"'))).toThrow("level");
  });

  test("has every finding but the reviewed ones, and a result for a model that was not checked", () => {
    expect(run.results.map(({ ruleId, level }) => `${level} ${ruleId}`)).toEqual([
      "error golden/text-mismatch",
      "error golden/text-mismatch",
      "warning portability/filter",
      "error gate/not-checked",
    ]);
    for (const { ruleId, ruleIndex } of run.results) expect(run.tool.driver.rules[ruleIndex].id).toBe(ruleId);
    expect(run.properties.reviewed).toMatchObject([{ id: "000004", reason: "ours" }]);
    expect(run.invocations[0]).toMatchObject({ executionSuccessful: false, exitCode: 2 });
  });

  test("points at a file's line, but not at the line of an embedded template", () => {
    const [inFile, , embedded] = run.results.map(({ locations }) => locations[0].physicalLocation);
    expect(inFile).toEqual({
      artifactLocation: { uri: "models/a%20b/chat_template.jinja" },
      region: { startLine: 3, startColumn: 5, endLine: 3, endColumn: 9 },
    });
    expect(embedded.region).toEqual({ startLine: 1, startColumn: 1, endLine: 1, endColumn: 1 });
    expect(run.results[2].message.text).toContain("line 3 of the default template");
  });

  test("describes every rule within GitHub's limits, and gives every result a file", () => {
    const findings = RULES.map(({ check, id }) => finding({ check, rule: id, file: undefined }));
    const { tool, results } = readSarif(formatSarif({ ...fleet(model({ findings })), config: undefined }));
    expect(tool.driver.rules).toHaveLength(RULES.length);
    for (const { shortDescription, fullDescription, help } of [...tool.driver.rules, ...run.tool.driver.rules]) {
      for (const { text } of [shortDescription, fullDescription]) expect(text).toMatch(/^.{1,1024}$/s);
      expect(help.text).not.toBe("");
    }
    for (const { locations } of results) expect(locations[0].physicalLocation.artifactLocation.uri).toBe("helpdesk");
  });

  test("fingerprints differ between findings and models, and survive a move", () => {
    const prints = ({ results }) =>
      results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash);
    const one = (fields, name = "a") =>
      prints(readSarif(formatSarif(fleet(model({ name, findings: [finding(fields)] })))));
    expect(new Set(prints(run)).size).toBe(4);
    expect(one({ line: 40, endLine: 40, file: "other.jinja" })).toEqual(one({}));
    expect(one({}, "b")).not.toEqual(one({}));
  });
});

describe("annotations", () => {
  test("there is one per open problem, worst first", () => {
    const commands = readCommands(formatGithub(mixed));
    expect(commands.map(({ name, title, line }) => [name, title, line])).toEqual([
      ["error", "lost: not checked", undefined],
      ["error", "helpdesk: golden/text-mismatch", "3"],
      ["warning", "helpdesk: portability/filter", undefined],
      ["notice", "quiet: skipped checks", undefined],
    ]);
  });

  test("are spelled as GitHub's own toolkit spells them", () => {
    const report = fleet(model({ name: "a,b", findings: [finding({ message: "100%: a, b", file: "a:b,c%.jinja" })] }));
    const [ours] = formatGithub(report).match(/^::error.*/m);
    const properties = {
      title: "a,b: security/trigger",
      file: "a:b,c%.jinja",
      startLine: 3,
      endLine: 3,
      startColumn: 5,
      endColumn: 8,
    };
    const message = "100%: a, b\nsecurity/trigger, high severity, default, id 3f9a1c, a:b,c%.jinja:3:5";
    const script = `import { error } from "@actions/core"; error(...${JSON.stringify([message, properties])});`;
    const theirs = execFileSync(process.execPath, ["--input-type=module", "-e", script], {
      cwd: root,
      encoding: "utf8",
    });
    expect(ours).toBe(theirs.trimEnd());
  });
});

describe("JUnit", () => {
  test("its totals are those of its elements", () => {
    const elements = readXml(formatJunit(mixed));
    const count = (name) => String(elements.filter(({ tag }) => tag === name).length);
    expect(elements[0]).toMatchObject({ tests: count("testcase"), failures: "2", errors: "1", skipped: "1" });
    expect(["failure", "error", "skipped"].map(count)).toEqual(["2", "1", "1"]);
  });

  test("a warning is no failure", () => {
    const [totals] = readXml(formatJunit(fleet(model({ findings: [finding({ status: "warning" })] }))));
    expect(totals).toMatchObject({ tests: "1", failures: "0", errors: "0" });
  });
});

describe("Markdown", () => {
  test("starts with the verdict and a row per model, worst first", () => {
    const html = markdownAsHtml(formatMarkdown(mixed));
    expect(html).toMatch(/^<h2>.*1 of 3 models could not be checked, 1 of 3 models fails, 1 check skipped<\/h2>/);
    expect([...html.matchAll(/<tr>\n<td><code>(\w+)/g)].map(([, name]) => name)).toEqual(["lost", "helpdesk", "quiet"]);
  });

  test("fits a pull-request comment, and says what it left out", () => {
    const findings = Array.from({ length: 20 }, () => finding({ message: "long ".repeat(200) }));
    const text = formatMarkdown(
      fleet(...Array.from({ length: 100 }, (_, index) => model({ name: `m${index}`, findings }))),
    );
    expect(text.length).toBeLessThan(65_536);
    expect(text).toMatch(/`m99`[^]*\d+ of 2000 entries did not fit/);
  });
});

test("a comparison's differences become findings", () => {
  const { diff, live } = reportsHolding("x");
  const rules = (report) => [...new Set(readSarif(formatSarif(report)).results.map(({ ruleId }) => ruleId))].join(" ");
  expect(rules(diff)).toBe(
    "golden/text-differs golden/ids-differ golden/fact-differs security/trigger golden/edit-unreached",
  );
  expect(rules(live)).toBe("golden/reply-differs golden/shared-fault");
});
