import { unlessRefused } from "../../src/chat/attempt.ts";
import { withStringArguments } from "../../src/conversation/messages.ts";
import { bareFiles } from "../../src/model/bare.ts";
import { LoadedModel } from "../../src/model/loaded-model.ts";
import { ServedModel } from "../../src/servers/served-model.ts";
import { VLLM } from "../../src/servers/vllm/vllm.ts";
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { corpusRows, corpusText } from "../support/corpus.js";
import { lacks } from "../support/references.js";
import { QUESTIONS } from "./questions.js";

const served = (template, specialTokens) =>
  new ServedModel(new LoadedModel(bareFiles(template, { specialTokens })), VLLM);
const recorded = JSON.parse(readFileSync(new URL("../fixtures/servers/vllm.json", import.meta.url), "utf8"));

describe("what the real vLLM answered", () => {
  it("is of the version that we name", () => expect(VLLM.version).toBe(recorded.version));

  it.each(QUESTIONS)("$id", ({ id, template, body }) => {
    const model = served(template, { bos_token: "<|endoftext|>" });
    expect(recorded.answers).toHaveProperty([id]);
    expect(unlessRefused(() => model.render(body))).toBe(recorded.answers[id].text);
    expect(unlessRefused(() => model.trace(body).text)).toBe(recorded.answers[id].text);
  });

  it.skipIf(lacks("corpus"))("is what we give for every corpus template and agent request", () => {
    const bodies = new Map(corpusRows("agent-requests.jsonl").map((body) => [body.id, withStringArguments(body)]));
    const rows = corpusRows("vllm-renders.jsonl.gz");
    const wrong = [...new Set(rows.map(({ template }) => template))].flatMap((name) => {
      const own = rows.filter(({ template }) => template === name);
      const model = served(corpusText("templates", name));
      const ours = ({ request, now }) =>
        unlessRefused(() => model.render(bodies.get(request), { now: new Date(`${now}T12:00`) }));
      return own.filter((row) => ours(row) !== row.text).map(({ request }) => `${name} ${request}`);
    });
    expect(rows.length).toBeGreaterThan(1800);
    expect(wrong).toEqual([]);
  });
});
