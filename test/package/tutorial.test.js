import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { COMMAND } from "../support/cli.js";
import { root } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";

const page = readFileSync(join(root, "docs/tutorial.md"), "utf8");

/** Each command of the page's console blocks, with the lines shown under it. `…` stands for anything. */
const steps = [...page.matchAll(/^```console\n([^]*?)^```/gm)]
  .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
  .map((step) => step.trimEnd().split("\n"))
  .map(([command, ...shown]) => ({ command, shown, status: Number(/# exits (\d)/.exec(command)?.[1] ?? 0) }));

test("the tutorial's commands print what it shows", () => {
  const [cwd, bin] = [scratchFolder(), scratchFolder()];
  for (const name of ["models", "data"]) cpSync(join(root, "examples", name), join(cwd, name), { recursive: true });
  symlinkSync(COMMAND, join(bin, "chatgate"));
  const env = { ...process.env, PATH: bin + delimiter + process.env.PATH, NO_COLOR: "1" };

  expect(steps.length).toBeGreaterThan(10);
  for (const { command, shown, status } of steps) {
    const result = spawnSync("bash", ["-c", command], { cwd, env, encoding: "utf8" });
    const output = result.stdout + result.stderr;
    expect(result.status, `${command}\n${output}`).toBe(status);
    for (const part of shown.flatMap((line) => line.split("…"))) expect(output, command).toContain(part.trim());
  }
});
