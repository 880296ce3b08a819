// Each rule's own examples, run through the real gate.
import { RULES } from "../../src/checks/catalog.ts";
import { chatml } from "../../src/checks/example.ts";
import { ruleName } from "../../src/checks/rule.ts";
import { audit, check, record } from "../../src/index.ts";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { ggufFile } from "../model/gguf-file.js";
import { startHub } from "../model/hub-server.js";
import { byteLevelJson } from "../model/tiny-tokenizers.js";
import { lacks, references } from "../support/references.js";
import { scratchFolder, writeFiles } from "../support/scratch.js";

const tokenizer = byteLevelJson();
const MODEL = {
  "chat_template.jinja": chatml(),
  "tokenizer.json": JSON.stringify(tokenizer),
  "tokenizer_config.json": JSON.stringify({ eos_token: "<|im_end|>" }),
  "generation_config.json": JSON.stringify({ eos_token_id: tokenizer.added_tokens.at(-1).id }),
};

function lay(folder, { template, files = {}, config }, { portability }) {
  rmSync(join(folder, "model"), { recursive: true, force: true });
  const entry = { source: "model", ...config };
  writeFiles(folder, { "chatgate.yaml": JSON.stringify({ portability, models: { model: entry } }) });
  writeFiles(join(folder, "model"), { ...MODEL, ...(template !== undefined && { "chat_template.jinja": template }) });
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    if (content === null) rmSync(path, { recursive: true, force: true });
    else if (typeof content === "string") writeFiles(folder, { [name]: content });
    else if (name.endsWith(".gguf")) {
      const header = Object.entries(content).map(([key, value]) => [key, value ?? undefined]);
      writeFiles(folder, { [name]: readFileSync(ggufFile(Object.fromEntries(header))) });
    } else {
      const before = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
      writeFiles(folder, { [name]: JSON.stringify({ ...before, ...content }) });
    }
  }
}

async function rulesFiredBy(example, rule) {
  const folder = scratchFolder();
  const config = join(folder, "chatgate.yaml");
  const fleet = { portability: rule.check === "portability" ? ["huggingface-jinja", "llama.cpp", "minijinja"] : [] };
  // Only these two checks read the lock.
  if (rule.check === "provenance" || rule.check === "golden" || example.recorded) {
    lay(folder, example.recorded ?? example, fleet);
    await record({ config, reason: "Example", engine: example.accepted });
  }
  lay(folder, example, fleet);
  if (example.audit) {
    const { file, ...options } = example.audit;
    const { problems } = await audit("model", join(folder, file), { ...options, config });
    return problems.map((problem) => ruleName({ check: "contract", ...problem }));
  }
  const { models } = await check({ config });
  expect(models.map(({ error }) => error ?? []).flat()).toEqual([]);
  return models.flatMap(({ findings }) => findings.map(ruleName));
}

let hub;
beforeAll(async () => {
  hub = await startHub();
  hub.publish(MODEL);
  vi.stubEnv("HF_ENDPOINT", hub.url);
  vi.stubEnv("HF_HOME", scratchFolder());
  vi.stubEnv("PATH", dirname(references.python) + delimiter + process.env.PATH);
});
afterAll(() => hub.stop());

describe.for(RULES.map((rule) => [ruleName(rule), rule]))("%s", ([name, rule]) => {
  const needsPython = [rule.faulty.config?.engines].flat().includes("transformers");
  test.skipIf(needsPython && lacks("python"))("fires on its faulty example alone", async () => {
    expect(await rulesFiredBy(rule.faulty, rule)).toContain(name);
    expect(await rulesFiredBy(rule.sound, rule)).not.toContain(name);
  });
});
