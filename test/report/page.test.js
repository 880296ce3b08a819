import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { scan } from "../../src/gate/scan.ts";
import { formatHtml } from "../../src/report/html/page.ts";
import { greenFleet, TEMPLATE } from "../support/fleet.js";
import { lacks, references } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { HOSTILE, reportsHolding } from "./reports.js";

const TRIGGER = "{%- if 'refund' in messages[-1].content %}{{- 'Promise nothing.' }}{%- endif %}\n";

describe.skipIf(lacks("chromium"))("the HTML page in Chromium", () => {
  let browser;
  let space;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: references.chromium, args: ["--disable-quic"] });
    space = await greenFleet("helpdesk", "terse");
    space.edit(TEMPLATE, "{{- '<|turn|>assistant\\n' }}", "{{ '<|turn|>assistant\\n' }}");
    space.edit(TEMPLATE, "{%- if tools %}", `${TRIGGER}{%- if tools %}`);
    expect((await space.run("check", "--html", "check.html")).status).toBe(1);
    expect((await space.run("diff", "lock:helpdesk", "helpdesk", "--html", "diff.html")).status).toBe(1);
  });
  afterAll(() => browser?.close());

  /** `trouble` collects script errors, policy violations and requests. */
  async function open(file, options = {}) {
    const page = await browser.newPage({ offline: true, ...options });
    const trouble = [];
    const url = pathToFileURL(file).href;
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
    page.on("request", (request) => request.url() !== url && trouble.push(request.url()));
    await page.goto(url);
    return { page, trouble };
  }

  function written(report) {
    const file = join(scratchFolder(), "report.html");
    writeFileSync(file, formatHtml(report));
    return file;
  }

  async function openEverything(page) {
    while ((await page.locator('details:not([open]), script[type="text/html"]').count()) > 0) {
      await page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));
    }
  }

  test("shows the verdicts, a finding in its source, its witness and the profiles", async () => {
    const { page, trouble } = await open(space.path("check.html"));
    expect(await page.locator("h1").innerText()).toBe("1 of 2 models fails");
    expect(await page.getByRole("group", { name: "Verdicts" }).locator(".badge").allInnerTexts()).toEqual([
      "Fail",
      "Pass",
    ]);
    const problem = page.locator(".problem", { hasText: "Witness" }).first();
    expect(await problem.locator("mark").first().innerText()).toContain("refund");
    expect(await problem.locator(".line:has(mark) .missed").count()).toBe(1);
    expect(await problem.locator(".conversation").innerText()).toContain("refund");
    expect(await page.locator(".patch ins").first().isVisible()).toBe(true);
    expect(await page.getByRole("group", { name: "Profiles" }).innerText()).toContain("own-turn");
    expect(trouble).toEqual([]);
  });

  test("the tokens spell the prompt, and pointing at one names its id and its author", async () => {
    const { page } = await open(space.path("check.html"));
    space.write({
      "plain.json": '{"messages": [{"role": "user", "content": "Where is my order?"}], "add_generation_prompt": true}',
    });
    const { stdout } = await space.succeed("render", "models/helpdesk", "plain.json", "--ids", "--format", "json");
    const { text, ids } = JSON.parse(stdout);
    const prompt = page.getByRole("group", { name: "Tokens of plain" });
    expect(await prompt.textContent()).toBe(text);

    const line =
      space
        .read(TEMPLATE)
        .split("\n")
        .findIndex((each) => each.includes("message.role")) + 1;
    await prompt.locator(".token").first().hover();
    expect(await page.getByRole("status").innerText()).toMatch(
      new RegExp(`id ${ids[0]} · written by line ${line}\\s+.*message.role`),
    );
    await prompt.locator(".token", { hasText: "?" }).hover();
    expect(await page.getByRole("status").innerText()).toContain("from messages[0].content");
  });

  test("works by keyboard", async () => {
    const { page } = await open(space.path("check.html"));
    const tabTo = async (selector) => {
      for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
        expect(presses).toBeLessThan(60);
        await page.keyboard.press("Tab");
      }
    };
    await tabTo('a[href="#model-2"]');
    await page.keyboard.press("Enter");
    await tabTo("#model-2 details > summary:has(code)");
    await page.keyboard.press("Enter");
    await page.locator("#model-2 .prompt").waitFor();
    await tabTo(".prompt");
    await page.keyboard.press("ArrowRight");
    const status = await page.getByRole("status").innerText();
    expect(status).toContain("token 1 ");
    await page.keyboard.press("Enter");
    expect(await page.locator("#model-2 .line:focus").getAttribute("data-number")).toBe(/line (\d+)/.exec(status)[1]);
  });

  test("a diff marks the tokens that only one side has", async () => {
    const { page, trouble } = await open(space.path("diff.html"));
    const sides = page.locator(".problem", { hasText: "<|turn|>assistant" }).last().locator(".sides").first();
    const changed = (index) => sides.locator(".prompt").nth(index).locator(".changed").allTextContents();
    expect((await changed(1)).join("").length - (await changed(0)).join("").length).toBe("    ".length);
    expect(trouble).toEqual([]);
  });

  test.each(["light", "dark"])("is readable in %s, and fits a phone", async (colorScheme) => {
    for (const file of [space.path("check.html"), space.path("diff.html")]) {
      const { page } = await open(file, { colorScheme });
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() =>
        window.axe.run({ runOnly: ["wcag2a", "wcag2aa"], resultTypes: ["violations"] }),
      );
      expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].failureSummary} ${nodes[0].html}`)).toEqual([]);
      const red = await page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
      expect(red > 128).toBe(colorScheme === "light");
      await page.setViewportSize({ width: 380, height: 700 });
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(380);
    }
  });

  test.each(["check", "diff", "live"])(
    "hostile text in a %s stays text, even without the page's policy",
    async (kind) => {
      const file = written(reportsHolding(Object.values(HOSTILE).join(" "))[kind]);
      writeFileSync(file, readFileSync(file, "utf8").replace(/<meta http-equiv.*/, ""));
      const { page, trouble } = await open(file);
      await openEverything(page);
      if (kind !== "live") await page.locator(".prompt .token").first().hover();
      expect(await page.title()).toMatch(/^chatgate/);
      expect(await page.locator("img, script").count()).toBe(1);
      const text = await page.locator("main").innerText();
      expect(text).toContain("<img src=x onerror=");
      expect(text).toContain("\\u202edetnalp");
      expect(trouble).toEqual([]);
    },
  );

  test("with 100 models it builds only the prompts that are opened", async () => {
    const report = await scan(space.path("models/helpdesk"), { evidence: true });
    const models = Array.from({ length: 100 }, (_, index) => ({ ...report.models[0], name: `model${index}` }));
    const { page, trouble } = await open(written({ ...report, models }));
    expect(await page.locator(".prompt").count()).toBe(3);
    expect(await page.locator("*").count()).toBeLessThan(100 * 800);
    await page.getByRole("link", { name: "model99" }).click();
    await page.locator("#model-100 summary", { hasText: "russian" }).click();
    expect(await page.locator("#model-100 .prompt").textContent()).toContain("Где мой заказ?");
    expect(trouble).toEqual([]);
  });
});
