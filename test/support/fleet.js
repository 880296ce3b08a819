import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { chatgate } from "./cli.js";
import { root } from "./references.js";
import { scratchFolder, writeFiles } from "./scratch.js";

export const TEMPLATE = "models/helpdesk/chat_template.jinja";

/** A folder to run commands in. */
export function workspace(folder = scratchFolder()) {
  const path = (name) => join(folder, name);
  const read = (name) => readFileSync(path(name), "utf8");
  const run = (...args) => chatgate(args, { cwd: folder });
  return {
    folder,
    path,
    read,
    run,
    write: (files) => writeFiles(folder, files),
    edit(name, from, to) {
      expect(read(name)).toContain(from);
      writeFileSync(
        path(name),
        read(name).replace(from, () => to),
      );
    },
    async succeed(...args) {
      const result = await run(...args);
      expect(result.status, result.stdout + result.stderr).toBe(0);
      return result;
    },
    /** The first model's report, with the exit code and its blocking findings. */
    async check(...args) {
      const { status, stdout, stderr } = await run("check", "--format", "json", ...args);
      expect(stdout, stderr).not.toBe("");
      const { models } = JSON.parse(stdout);
      const blocking = models[0].findings.filter((finding) => finding.status === "blocking");
      return { status, ...models[0], models, blocking, rules: [...new Set(blocking.map(({ rule }) => rule))] };
    },
    /** Every file's content, by path. */
    snapshot(under = ".") {
      const names = readdirSync(path(under), { recursive: true }).filter((name) =>
        statSync(path(join(under, name))).isFile(),
      );
      return Object.fromEntries(names.map((name) => [name, read(join(under, name))]));
    },
    copy(to = scratchFolder()) {
      cpSync(folder, to, { recursive: true });
      return workspace(to);
    },
  };
}

/** The example models, with no config yet. */
export function exampleModels() {
  const space = workspace();
  cpSync(join(root, "examples/models"), space.path("models"), { recursive: true });
  return space;
}

/** Example models, added and reviewed. Each set is made once in a run, and the caller gets a copy. */
export async function greenFleet(...names) {
  const made = join(tmpdir(), `green-${names.join("+")}`);
  if (existsSync(made)) return workspace(made).copy();
  const space = exampleModels();
  space.write({ "chatgate.yaml": "version: 1\n" });
  for (const name of names) {
    await space.succeed("add", name, `models/${name}`);
    await space.succeed("review", name, "--all", "--reason", "Read in full");
  }
  await rename(space.copy().folder, made).catch((error) => {
    // Another worker was sooner.
    if (error.code !== "ENOTEMPTY") throw error;
  });
  return space;
}
