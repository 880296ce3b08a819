import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lacks, references, root } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";

const script = (name) => join(root, "scripts/repairs", name);

// The whole corpus takes minutes. Each of these needs a repair that the others do not.
const TEMPLATES = {
  agent: ["Kimi-K2-Instruct", "llama-cpp-deepseek-r1", "DeepSeek-V3.1", "gemma-2-2b"],
  training: ["trl--llama3.", "Qwen2.5-7B", "QwQ-32B", "GLM-4.6", "Reka-Edge"],
};

describe.skipIf(lacks("corpus", "baselinePython"))("fix, judged in transformers", { timeout: 180_000 }, () => {
  test.each(Object.entries(TEMPLATES))("repairs real templates for %s, and harms none", (purpose, names) => {
    const results = scratchFolder();
    execFileSync(process.execPath, [
      script("run.js"),
      join(references.corpus, "templates"),
      results,
      purpose,
      ...names,
    ]);
    const args = ["-B", script("judge.py"), references.corpus, results, purpose];
    const verdict = execFileSync(references.baselinePython, args, { encoding: "utf8", stdio: "pipe" });
    expect(verdict).toContain(`'faulty': ${names.length}, 'repaired': ${names.length}, 'harmed': 0`);
  });
});
