import { describe, expect, test } from "vitest";
import { formatGithub } from "../../src/report/github.ts";
import { formatHtml } from "../../src/report/html/page.ts";
import { formatJson } from "../../src/report/json.ts";
import { formatJunit } from "../../src/report/junit.ts";
import { formatMarkdown } from "../../src/report/markdown.ts";
import { formatSarif } from "../../src/report/sarif.ts";
import { formatDiffText } from "../../src/report/text/diff.ts";
import { formatLiveText } from "../../src/report/text/live.ts";
import { formatText } from "../../src/report/text/report.ts";
import { markdownAsHtml, readCommands, readSarif, readXml } from "./readers.js";
import { HOSTILE, reportsHolding } from "./reports.js";

const TEXT = { check: formatText, scan: formatText, diff: formatDiffText, live: formatLiveText };
const UNSEEN = /(?!\n)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}]/u;
const harmless = reportsHolding("planted");

const rows = Object.entries(HOSTILE).flatMap(([attack, text]) =>
  Object.entries(reportsHolding(text)).map(([kind, report]) => ({ attack, kind, report })),
);

describe.each(rows)("$attack in a $kind report", ({ kind, report }) => {
  const texts = [false, true].map((verbose) => TEXT[kind](report, { verbose }));

  test("is shown in every format, with nothing hidden", () => {
    const formats = [formatJson, formatSarif, formatGithub, formatJunit, formatMarkdown, formatHtml];
    for (const output of [...texts, ...formats.map((format) => format(report))]) {
      expect(output).toContain("planted");
      expect(output).not.toMatch(UNSEEN);
    }
  });

  test("gives a CI runner no command", () => {
    for (const output of [
      ...texts,
      formatJson(report),
      formatSarif(report),
      formatJunit(report),
      formatMarkdown(report),
    ]) {
      expect(output).not.toMatch(/^\s*::|##(vso)?\[/m);
    }
    const shape = (log) => readCommands(log).map((command) => [command.name, command.line, Object.keys(command)]);
    expect(shape(formatGithub(report))).toEqual(shape(formatGithub(harmless[kind])));
    expect(formatGithub(report)).not.toMatch(/##(vso)?\[/);
  });

  test("adds no element to the XML, and keeps SARIF valid", () => {
    const tags = (each) => readXml(formatJunit(each)).map(({ tag }) => tag);
    expect(tags(report)).toEqual(tags(harmless[kind]));
    expect(readSarif(formatSarif(report)).results).toHaveLength(readSarif(formatSarif(harmless[kind])).results.length);
  });

  test("adds nothing but code spans to the Markdown", () => {
    const outsideCode = (each) => markdownAsHtml(formatMarkdown(each)).replaceAll(/<code[^>]*>[^<]*<\/code>/g, "");
    const tags = (each) => outsideCode(each).match(/<[^>]*>/g);
    expect(tags(report)).toEqual(tags(harmless[kind]));
    expect(outsideCode(report)).not.toMatch(/@team|#1/);
  });
});
