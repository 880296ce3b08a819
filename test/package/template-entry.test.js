import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { agrees } from "../jinja/support/compare.js";
import { CORPUS_CLOCK, CORPUS_TOKENS, corpusRows, corpusTemplateNames, corpusText } from "../support/corpus.js";
import { lacks, references } from "../support/references.js";

const ORIGIN = "http://localhost";
const POLICY = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'";
// It is a script of the page itself, since the policy does not bind what a debugger evaluates.
const PAGE_SCRIPT = `import { BaseError, ChatTemplate, parseJson } from "/template.js";
import input from "/input.js";
const { sources, requests, rows, specialTokens, time } = JSON.parse(input);
const templates = new Map(Object.entries(sources).map(([name, source]) => [name, new ChatTemplate(source, { specialTokens })]));
const answers = rows.map(({ template, request }) => {
  const args = [parseJson(requests[request]), { now: new Date(time) }];
  try {
    const text = templates.get(template).render(...args);
    return { text, traced: templates.get(template).trace(...args).text === text };
  } catch (error) {
    if (!(error instanceof BaseError)) throw error;
    return { error: error.kind ?? "request", message: error.message, frame: error.frame };
  }
});
let mayEvaluate = true;
try { eval("1"); } catch { mayEvaluate = false; }
globalThis.result = JSON.stringify({ answers, mayEvaluate });`;

describe("chatgate/template", () => {
  let bundle;
  beforeAll(async () => {
    const entry = join(import.meta.dirname, "../../src/template.ts");
    bundle = await build({
      entryPoints: [entry],
      bundle: true,
      format: "esm",
      minify: true,
      write: false,
      metafile: true,
    });
  });

  it("imports no package and nothing of Node, and is under 60 KB minified and gzipped", () => {
    const { text } = bundle.outputFiles[0];
    expect(Object.keys(bundle.metafile.inputs).filter((file) => !file.startsWith("src/"))).toEqual([]);
    expect(text).not.toMatch(/\b(?:Buffer|process)\.|\beval\(|\bFunction\(/);
    expect(gzipSync(text).length).toBeLessThan(60_000);
  });

  it.skipIf(lacks("corpus", "chromium"))("renders the corpus in Chromium under a strict policy", async () => {
    const rows = corpusRows("renders.jsonl.gz");
    const lines = corpusText("requests.jsonl").trimEnd().split("\n");
    const input = JSON.stringify({
      sources: Object.fromEntries(corpusTemplateNames().map((name) => [name, corpusText("templates", name)])),
      requests: Object.fromEntries(lines.map((line) => [JSON.parse(line).id, line])),
      rows: rows.map(({ template, request }) => ({ template, request })),
      specialTokens: CORPUS_TOKENS,
      time: CORPUS_CLOCK.getTime(),
    });
    const files = {
      "/": '<!doctype html><meta charset="utf-8"><script type="module" src="/page.js"></script>',
      "/page.js": PAGE_SCRIPT,
      "/input.js": `export default ${JSON.stringify(input)};`,
      "/template.js": bundle.outputFiles[0].text,
    };
    const browser = await chromium.launch({ executablePath: references.chromium });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    await page.route("**", (route) => {
      const { pathname } = new URL(route.request().url());
      const contentType = pathname === "/" ? "text/html" : "text/javascript";
      return route.fulfill({
        body: files[pathname] ?? "",
        contentType,
        headers: { "content-security-policy": POLICY },
      });
    });
    await page.goto(ORIGIN, { timeout: 0 });

    expect(errors).toEqual([]);
    const { answers, mayEvaluate } = JSON.parse(await page.evaluate("globalThis.result"));
    expect(mayEvaluate).toBe(false);
    expect(answers).toHaveLength(3780);
    const isRight = (answer, row) => answer.traced !== false && agrees(answer, { ...row, generations: undefined });
    expect(rows.filter((row, index) => !isRight(answers[index], row))).toEqual([]);
  });
});
