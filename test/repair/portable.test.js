import { join } from "node:path";
import { Template } from "@huggingface/jinja";
import { describe, expect, test } from "vitest";
import { fix } from "../../src/gate/fix/fix.ts";
import { bareModel } from "../support/bare-model.js";
import { startLlamaServer } from "../support/llama-server.js";
import { lacks } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { chatml, FILE, HELLO, saved } from "./support.js";

const CONSTRUCTS = [
  "messages | count",
  "messages.0.role",
  "'-'.join(['<a>', '<b>'])",
  "'<%s>' % 'a'",
  "'<{}>'.format('a')",
  "'<a><b>'.removeprefix('<a>')",
  "(messages[0].role ~ '||').replace('|', '-', 1)",
  "'<a>' if 0 < messages | length < 1 else '<b>'",
  "'<a>' if messages[0] is iterable else '<b>'",
  "'<a>' if messages[0].role.startswith(('u', 's')) else '<b>'",
  "messages | length // 2",
  "messages | join('|', attribute='role')",
  "dict(a='<a>').a",
  "['<a>', '<b>'] | map('upper') | list | join",
];

describe("fix for portable", { timeout: 120_000 }, () => {
  test("rewrites constructs so that other engines print what transformers did", async () => {
    const source = CONSTRUCTS.map((code) => `{{ ${code} }};\n`).join("") + chatml();
    const { files, left } = await fix(saved(source), { for: "portable" });
    const template = files[FILE];
    const prompts = [bareModel(template).render(HELLO), new Template(template).render(HELLO)];
    if (!lacks("corpus", "python", "llamaServer")) {
      const { url, stop } = await startLlamaServer({ template });
      const reply = await fetch(`${url}/apply-template`, { method: "POST", body: JSON.stringify(HELLO) });
      prompts.push((await reply.json()).prompt);
      await stop();
    }
    expect(left.filter(({ check }) => check === "portability")).toEqual([]);
    expect(new Set(prompts)).toEqual(new Set([bareModel(source).render(HELLO)]));
  });

  test("is for the engines that the config gives the model", async () => {
    const folder = scratchFolder({
      [FILE]: `{% if messages.0 and tools is iterable %}{% endif %}${chatml()}`,
      "chatgate.yaml": `version: 1\nportability: [llama.cpp]\nmodels:\n  mine:\n    source: ${FILE}\n`,
    });
    const ported = async (options) =>
      (await fix(join(folder, FILE), { for: "portable", config: join(folder, "chatgate.yaml"), ...options })).files[
        FILE
      ];
    expect(await ported()).toContain("messages[0] and tools is iterable");
    expect(await ported({ engines: ["minijinja"] })).toContain("messages.0 and (tools is not none");
  });
});
