import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { dev } from "../../src/gate/dev/dev.ts";
import { exampleModels, TEMPLATE } from "../support/fleet.js";
import { lacks, references } from "../support/references.js";

describe.skipIf(lacks("chromium"))("the page of `dev` in Chromium", () => {
  const trouble = [];
  let browser, page, server, space, original;

  beforeAll(async () => {
    space = exampleModels();
    space.write({ "chatgate.yaml": "version: 1\n" });
    original = space.read(TEMPLATE);
    server = await dev(space.path("models/helpdesk"), { config: space.path("chatgate.yaml") });
    browser = await chromium.launch({ executablePath: references.chromium, args: ["--disable-quic"] });
    page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(0);
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
    page.on("request", (request) => request.url().startsWith(server.url) || trouble.push(request.url()));
    page.on("dialog", (dialog) => dialog.accept());
  });
  beforeEach(async () => {
    space.write({ [TEMPLATE]: original });
    await page.goto(server.url);
    await promptHas("Where is my order?");
    return () => expect(trouble.splice(0)).toEqual([]);
  });
  afterAll(() => Promise.all([browser?.close(), server?.close()]));

  const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const promptHas = (text) => shows("#prompt", text);
  const lineOf = (code) => original.split("\n").findIndex((line) => line.includes(code)) + 1;
  const linkedText = async () => (await page.locator("#prompt .linked").allTextContents()).join("");

  async function typeAt(key, text) {
    await page.getByRole("textbox", { name: "Template" }).focus();
    await page.keyboard.press(`Control+${key}`);
    await page.keyboard.insertText(text);
  }

  test("the prompt follows an edit, outlasts a syntax error, and the checks follow behind", async () => {
    await typeAt("End", "<img src=x>");
    await promptHas("<img src=x>");
    await page.keyboard.insertText("{% if 'refund' in messages[-1].content %}Promise nothing.");
    await shows("#failure", "last good prompt");
    expect(await page.locator("#prompt").textContent()).toContain("<img src=x>");
    await page.keyboard.insertText("{% endif %}");
    await shows("#findings .row", /Blocking.*refund/);
    await shows(".cm-line:has(.cm-lintRange-error)", "refund");
    await page.getByText("Untested branches").click();
    await shows("#branches", "'refund' in messages[-1].content is never true");
    await page.getByText("Changed so far").click();
    await shows("#changes .added", "Promise nothing.");
    await shows("#changes .problem", "the edit on line");
    expect(await page.locator("img:not(.cm-widgetBuffer)").count()).toBe(0);
    expect(space.read(TEMPLATE)).toBe(original);
  });

  test("pointing links a token with its line and its field, both ways", async () => {
    await page.locator("#prompt .token", { hasText: "?" }).hover();
    await shows("#turns .linked", "Where is my order?");
    await shows(".cm-line.linked", "{{- content }}");
    await page.locator("#turns [data-field]", { hasText: "Where" }).hover();
    expect(await linkedText()).toBe("Where is my order?");
    await page
      .locator(".cm-line")
      .nth(lineOf("{{- content }}") - 1)
      .hover();
    expect(await linkedText()).toBe("Where is my order?");
    await page.locator(".cm-line").first().hover();
    expect(await linkedText()).toBe("");
  });

  test("follows another editor, and saves over nothing newer", async () => {
    space.write({ [TEMPLATE]: `ONE\n${original}` });
    await promptHas("ONE");
    await typeAt("End", "MINE");
    space.write({ [TEMPLATE]: `TWO\n${original}` });
    await page.keyboard.press("Control+s");
    await shows("#conflict .added", "TWO");
    expect(space.read(TEMPLATE)).toBe(`TWO\n${original}`);
    await page.getByRole("button", { name: "Keep both edits" }).click();
    await page.getByRole("button", { name: "Save", exact: true }).click();
    await shows("#state", /^Saved/);
    expect(space.read(TEMPLATE)).toBe(`TWO\n${original}MINE`);
  });

  test("offers repairs as diffs, and applies one or all to the editor alone", async () => {
    const faulty = "{% for m in messages %}\n    {{ '<|turn|>' + m.role + '\\n' + m.content + '<|end|>' }}{% endfor %}";
    const repaired = "<|turn|>user\nWhere is my order?<|end|><|turn|>assistant\n";
    const promptText = () => page.locator("#tokens").textContent();
    space.write({ [TEMPLATE]: faulty });
    await shows(".cm-line", "m.content");
    await page.getByRole("tab", { name: "Repairs" }).click();
    await shows("#repairs .added", "add_generation_prompt");
    const second = page.locator("#repairs .problem", { hasText: "header" });
    await second.getByRole("button", { name: "Apply" }).click();
    // With the indentation still leaking, a header is another text. The editor gets no edit that was not shown.
    await shows("#repairs", "Alone, it takes this edit");
    expect(await page.locator("#state").innerText()).toBe("Saved");
    expect(await second.innerText()).toContain("'    <|turn|>assistant");
    await second.getByRole("button", { name: "Apply" }).click();
    await promptHas("assistant");
    expect(await promptText()).toBe(repaired.replaceAll("<|turn|>", "    <|turn|>"));

    await page.getByRole("textbox", { name: "Template" }).press("Control+z");
    await shows("#state", /^Saved/);
    await page.getByRole("button", { name: "Apply all" }).click();
    await shows("#repairs", "No repair");
    expect(await promptText()).toBe(repaired);
    expect(space.read(TEMPLATE)).toBe(faulty);
  });

  test("puts a finding's conversation beside the editor", async () => {
    await page.locator("#findings summary", { hasText: /notes/ }).click();
    await page.locator("#findings .row summary", { hasText: "refuses" }).click();
    await page.getByRole("button", { name: "Try its conversation" }).click();
    await shows("#failure", "This model reads text only.");
  });

  test("brings all of a long prompt up to date, and the keyboard crosses its blocks", async () => {
    const messages = Array.from({ length: 60 }, (_, index) => ({ role: "user", content: `Order ${index}?` }));
    const promptWith = (mark) => messages.map(({ content }) => `<|turn|>user\n${content}<|end|>\n${mark}`).join("");
    await page.selectOption("#case", "");
    await page.fill("#conversation", JSON.stringify(messages));
    await promptHas("Order 59?");
    space.write({ [TEMPLATE]: original.replace("'<|end|>\\n' }}\n{%- endfor", "'<|end|>\\n#\\n' }}\n{%- endfor") });
    await expect.poll(() => page.locator("#tokens").textContent(), { timeout: 60_000 }).toBe(promptWith("#\n"));
    expect(await page.locator("#tokens.long > div").count()).toBeGreaterThan(1);
    await page.locator("#tokens").press("End");
    await page.keyboard.press("ArrowUp");
    expect(await page.locator("#tokens > :last-child > .current").isVisible()).toBe(true);
  });

  test("works by keyboard alone", async () => {
    const tabTo = async (selector) => {
      for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
        expect(presses).toBeLessThan(12);
        await page.keyboard.press("Tab");
      }
    };
    await tabTo("#paste > summary");
    await page.keyboard.press("Enter");
    await tabTo("#conversation");
    await page.keyboard.press("Control+a");
    await page.keyboard.insertText('{"conversations": [{"from": "human", "value": "Hi <|end|>"}]}');
    await shows("#prompt .forged", "<|end|>");
    await tabTo("#case-name");
    await page.keyboard.type("typed\n");
    await shows("#case-saved", "typed.json");
    expect(space.read("chatgate/cases/typed.json")).toContain("Hi <|end|>");
    await tabTo("#turns");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("ArrowDown");
    expect(await linkedText()).toBe("Hi <|end|>");
    await tabTo(".prompt");
    await tabTo("#findings-tab");
    await page.keyboard.press("ArrowRight");
    await shows("#branches", "The cases take");
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.press("Enter");
    await page.keyboard.insertText("HERE");
    await shows(".cm-line", /^HERE.*message\.role/);
  });

  test.each([
    ["light", 1280],
    ["dark", 380],
  ])("is readable in %s at %i pixels", async (colorScheme, width) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await shows("#findings", "notes");
    await page.getByRole("textbox", { name: "Template" }).press("Control+f");
    await shows(".cm-search", "replace all");
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() =>
      window.axe.run({ runOnly: ["wcag2a", "wcag2aa"], resultTypes: ["violations"], preload: false }),
    );
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].failureSummary} ${nodes[0].html}`)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  });
});
