// The time from a key in `chatgate dev` to the frame that shows its effect on the prompt, in Chromium.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { chromium } from "playwright-core";
import { COMMAND } from "../test/support/cli.js";
import { references } from "../test/support/references.js";
import { writeModel } from "./check.js";

const KEYS = 21;
/** Too short for the slower checks to start, and long enough. */
const GAPS_MS = { typing: 120, "while checks run": 400 };

const corpus = (...parts) => join(references.corpus, ...parts);
const { history } = JSON.parse(readFileSync(corpus("conversations", "swe-agent-run.json"), "utf8"));
const AGENT_RUN = JSON.stringify(history.map(({ role, content, tool_calls }) => ({ role, content, tool_calls })));

const SCENES = [
  { model: "qwen3" },
  { model: "gemma3", template: "ollama--gemma4_31b.jinja" },
  { model: "gptoss", options: ["--as", "llama-server"] },
  { model: "qwen3", options: ["--as", "vllm"], pasted: AGENT_RUN },
];

/** Runs in the page. A message that is posted from a frame's callback arrives once the frame is drawn. */
function timeKeys() {
  let pressed;
  addEventListener("keydown", ({ timeStamp }) => (pressed = timeStamp), true);
  new MutationObserver(() => {
    const { port1, port2 } = new MessageChannel();
    port1.addEventListener("message", () => window.drawn(performance.now() - pressed));
    port1.start();
    requestAnimationFrame(() => port2.postMessage(""));
  }).observe(document.querySelector("#prompt"), { childList: true, subtree: true });
}

async function measured(page, { pasted }) {
  let drawn;
  await page.exposeFunction("drawn", (time) => drawn?.(time));
  await page.locator("#prompt .token").first().waitFor();
  await page.selectOption("#case", pasted ? "" : "parallel_calls");
  if (pasted) await page.fill("#conversation", pasted);
  await page.getByText("Changed so far").click();
  await page.locator('#results[aria-busy="false"]').waitFor();
  const row = { prompt: await page.locator("#size").innerText() };
  await page.getByRole("textbox", { name: "Template" }).focus();
  // llama.cpp drops a lone character before the first tag, so that key would change nothing.
  await page.keyboard.insertText("Some");
  await page.locator("#tokens", { hasText: "Some" }).waitFor();
  await page.evaluate(timeKeys);
  for (const [name, gap] of Object.entries(GAPS_MS)) {
    const times = [];
    for (let count = 0; count < KEYS; count++) {
      const shown = new Promise((resolve) => (drawn = resolve));
      await page.keyboard.press("letters"[count % 7]);
      times.push(await shown);
      await pause(gap);
    }
    times.sort((a, b) => a - b);
    row[name] = `median ${Math.round(times[Math.floor(KEYS / 2)])} ms, most ${Math.round(times.at(-1))} ms`;
  }
  return row;
}

const browser = await chromium.launch({ executablePath: references.chromium });
const rows = [];
for (const [index, scene] of SCENES.entries()) {
  const { model, template, options = [] } = scene;
  if (process.argv.length > 2 && !process.argv.includes(String(index + 1))) continue;
  const folder = writeModel(model, mkdtempSync(join(tmpdir(), "keystroke-")));
  if (template) copyFileSync(corpus("templates", template), join(folder, "chat_template.jinja"));
  const server = spawn(process.execPath, [COMMAND, "dev", folder, "--for", "agent", ...options]);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  try {
    await page.goto(String(await once(server.stdout, "data")));
    rows.push({ model: [template ?? model, ...options].join(" "), ...(await measured(page, scene)) });
  } finally {
    await page.close();
    server.kill();
    rmSync(folder, { recursive: true });
  }
}
await browser.close();
console.table(rows);
