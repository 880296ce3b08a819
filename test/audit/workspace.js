import { chatml } from "../../src/checks/example.ts";
import { audit } from "../../src/index.ts";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { byteLevelJson } from "../model/tiny-tokenizers.js";
import { scratchFolder } from "../support/scratch.js";

export const say = (role) => (content, more) => ({ role, content, ...more });
export const [system, user, assistant, tool] = ["system", "user", "assistant", "tool"].map(say);
export const lines = (rows) =>
  rows.map((row) => (typeof row === "string" ? row : JSON.stringify({ messages: row }))).join("\n");
export const CONTENT = "{{ m.content }}";

export function workspace(files, template = chatml()) {
  const folder = scratchFolder({
    "model/chat_template.jinja": template,
    "model/tokenizer.json": JSON.stringify(byteLevelJson()),
    "model/tokenizer_config.json": JSON.stringify({ eos_token: "<|im_end|>" }),
    ...files,
  });
  const path = (name) => join(folder, name);
  const run = async (options = {}, file = "rows.jsonl") => {
    const report = await audit(path("model"), path(file), { rows: path("out/rows.jsonl"), ...options });
    const verdicts = readFileSync(path("out/rows.jsonl"), "utf8")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    return { report, verdicts, rules: verdicts.map(({ rules }) => rules.join()) };
  };
  return { folder, path, run };
}
