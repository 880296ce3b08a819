import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { fix } from "../../src/gate/fix/fix.ts";
import { loadModel } from "../../src/index.ts";
import { corpusPath, corpusText } from "../support/corpus.js";
import { tinyGguf } from "../support/llama-server.js";
import { lacks } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { chatml, FILE, ids, saved, TURN } from "./support.js";

const read = (folder, name) => JSON.parse(readFileSync(join(folder, name), "utf8"));

function copyOf(path) {
  const folder = scratchFolder();
  cpSync(corpusPath(path), folder, { recursive: true });
  return folder;
}

/** Lays the output over the source, as a user does, after which nothing is left to do. */
async function repairInPlace(folder, options) {
  const output = scratchFolder();
  const report = await fix(folder, { ...options, output });
  cpSync(output, folder, { recursive: true });
  expect(await fix(folder, options)).toMatchObject({ ok: true, repairs: [] });
  return ids(report);
}

test("fix ends a template's lines with LF", { timeout: 60_000 }, async () => {
  const text = chatml(`\n${TURN}`);
  const report = await fix(saved(text.replaceAll(/\n(?=\{)/g, "\r\n")));
  expect([ids(report), report.files[FILE]]).toEqual([["line-ends"], text]);
});

describe.skipIf(lacks("corpus"))("fix on a model's files", { timeout: 120_000 }, () => {
  test("repairs those beside the template", async () => {
    const folder = copyOf("faults/model");
    const change = (name, values) =>
      writeFileSync(join(folder, name), JSON.stringify({ ...read(folder, name), ...values }, null, 2));
    const good = corpusText("faults/good.jinja");
    const idOf = (text) => read(folder, "tokenizer.json").added_tokens.find(({ content }) => content === text).id;
    writeFileSync(join(folder, FILE), good);
    change("tokenizer_config.json", {
      add_eos_token: true,
      chat_template: chatml(),
      encode: true,
      pad_token: "<|endoftext|>",
    });
    change("generation_config.json", { eos_token_id: idOf("<|endoftext|>"), pad_token_id: 128_004 });
    expect(await repairInPlace(folder)).toEqual([
      "stale-copy",
      "added-eos",
      "loadable-config",
      "named-ids",
      "unlisted-stop",
    ]);
    const config = read(folder, "tokenizer_config.json");
    expect(config).toMatchObject({ add_eos_token: false, chat_template: good });
    expect(read(folder, "generation_config.json")).toMatchObject({
      eos_token_id: [idOf("<|endoftext|>"), idOf("<|im_end|>")],
      pad_token_id: idOf(config.pad_token),
    });
  });

  test("takes dropout out of a tokenizer", async () => {
    const folder = copyOf("faults/model");
    const file = read(folder, "tokenizer.json");
    writeFileSync(join(folder, FILE), corpusText("faults/good.jinja"));
    writeFileSync(join(folder, "tokenizer.json"), JSON.stringify({ ...file, model: { ...file.model, dropout: 0.3 } }));
    expect(await repairInPlace(folder)).toEqual(["saved-dropout"]);
    expect(read(folder, "tokenizer.json")).toEqual({ ...file, model: { ...file.model, dropout: null } });
  });

  test.each([
    ["truncation-saved", "saved-length"],
    ["class-overrides-bytelevel", "generic-class"],
    ["tekken-regex-mismatch", "tekken-pattern"],
    ["marker-normalized", "whole-markers"],
    ["extra-special-tokens-list", "loadable-config"],
    ["audio-part-dropped", "part-test", "agent"],
    ["mask-covers-prompt-think", "generation-blocks", "training"],
  ])("gives %s the ids and mask of its good twin", async (kind, id, purpose) => {
    const folder = copyOf(`reports/${kind}/bad`);
    expect(await repairInPlace(folder, { for: purpose })).toEqual([id]);
    const request = read(corpusPath(`reports/${kind}`), "request.json");
    const [ours, twin] = await Promise.all([folder, corpusPath(`reports/${kind}/good`)].map((each) => loadModel(each)));
    expect(await ours.encodeWithMask(request)).toEqual(await twin.encodeWithMask(request));
  });

  test("maps a refused effort to the nearest that the template knows", async () => {
    const folder = copyOf("reports/reasoning-effort-rejected/bad");
    expect(await repairInPlace(folder, { for: "agent" })).toEqual(["effort-levels"]);
    const request = read(corpusPath("reports/reasoning-effort-rejected"), "request.json");
    expect((await loadModel(folder)).render(request)).toContain("effort=xhigh");
  });

  test.skipIf(lacks("python"))("prints a command for a GGUF that never overwrites it", async () => {
    const gguf = tinyGguf({ template: chatml(TURN, "") });
    const output = dirname(gguf);
    expect((await fix(gguf, { output })).commands).toEqual([
      `gguf-new-metadata ${gguf} ${join(output, "tiny.fixed.gguf")} --chat-template-file ${join(output, FILE)}`,
    ]);
  });
});
