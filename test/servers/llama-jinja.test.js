// Each line of the two text files is a tiny template, with ⏎ for a line break.
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { attempt } from "../../src/chat/attempt.ts";
import { LlamaTemplate } from "../../src/servers/llama-server/template.ts";
import { onLlamaServer, PRELUDE } from "../portability/real-engines.js";
import { tinyGguf } from "../support/llama-server.js";
import { lacks } from "../support/references.js";

const BATCH = 60;
const linesOf = (file) =>
  readFileSync(new URL(file, import.meta.url), "utf8")
    .trimEnd()
    .split("\n");
const sourceOf = (line) => PRELUDE + line.replaceAll("⏎", "\n");

function ours(line) {
  const { value: template } = attempt(() => new LlamaTemplate(sourceOf(line), {}));
  if (!template) return { line, starts: false };
  const { value: text, refusal } = attempt(() => template.render({ messages: [{ role: "user", content: "x" }] }));
  return { line, starts: true, text, hangs: refusal?.message.includes("hangs") };
}

describe.skipIf(lacks("corpus", "python", "llamaServer"))("llama.cpp's Jinja", () => {
  it("prints, fails or stops the server where ours does", { timeout: 300_000 }, async () => {
    const all = [...linesOf("llama-jinja.txt"), ...linesOf("../portability/templates.txt")].map(ours);
    const running = all.filter(({ starts, hangs }) => starts && !hangs);
    const batches = all.filter(({ starts }) => !starts).map((alone) => [alone]);
    for (let start = 0; start < running.length; start += BATCH) batches.push(running.slice(start, start + BATCH));
    const gguf = tinyGguf();
    for (const batch of batches) {
      const real = await onLlamaServer(
        batch.map(({ line }) => sourceOf(line)),
        gguf,
      );
      expect
        .soft(batch.map(({ line, starts, text }) => ({ line, starts, text })))
        .toEqual(real.map(({ started = true, text }, index) => ({ line: batch[index].line, starts: started, text })));
    }
    expect(running.length).toBeGreaterThan(500);
  });
});
