import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { add, check as checkFleet, diff, record, review, scan } from "../../src/index.ts";
import { cached } from "../../src/model/cache.ts";
import { chatgate } from "../support/cli.js";
import { greenFleet, TEMPLATE } from "../support/fleet.js";
import { root } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

afterEach(() => vi.unstubAllEnvs());

describe("an entry", () => {
  it("is computed once for a key, and again when it is damaged or moved", async () => {
    const home = scratchFolder();
    vi.stubEnv("XDG_CACHE_HOME", home);
    let computed = 0;
    const ask = (...key) => cached("test", key, () => Promise.resolve(++computed));
    expect([await ask("a", "b"), await ask("a", "b"), await ask("ab")]).toEqual([1, 1, 2]);
    const [one, other] = filesIn(home);
    const [first, second] = [one, other].map((file) => readFileSync(file));
    writeFileSync(one, second);
    writeFileSync(other, first);
    expect([await ask("a", "b"), await ask("ab"), await ask("ab")]).toEqual([3, 4, 4]);
  });
});

describe("the cache of a check", () => {
  let fleet;
  beforeAll(async () => {
    fleet = await greenFleet("helpdesk");
  });
  const check = (space, home, args = [], env = {}) =>
    chatgate(["check", "--format", "json", ...args], { cwd: space.folder, env: { XDG_CACHE_HOME: home, ...env } });
  const uncached = (space) => check(space, scratchFolder(), ["--no-cache"]);

  it("survives several runs at once, and damage", async () => {
    const [home, before, expected] = [scratchFolder(), fleet.snapshot(), await uncached(fleet)];
    expect(expected.status).toBe(0);
    expect(await Promise.all([1, 2, 3].map(() => check(fleet, home)))).toMatchObject(
      [1, 2, 3].map(() => ({ stdout: expected.stdout })),
    );
    expect(readdirSync(join(home, "chatgate"))).toEqual(expect.arrayContaining(["analysis", "tokens"]));
    for (const damage of [
      (text) => text.slice(0, -9),
      (text) => text.slice(0, 64) + text.slice(64).replaceAll("1", "2"),
    ]) {
      for (const file of filesIn(home)) writeFileSync(file, damage(readFileSync(file, "utf8")));
      expect(await check(fleet, home)).toMatchObject({ status: 0, stdout: expected.stdout });
    }
    expect(fleet.snapshot()).toEqual(before);
  });

  it("can be switched off, and need not be writable", async () => {
    const home = scratchFolder({ file: "" });
    expect((await check(fleet, home, ["--no-cache"])).status).toBe(0);
    expect((await check(fleet, home, [], { CHATGATE_NO_CACHE: "1" })).status).toBe(0);
    expect(existsSync(join(home, "chatgate"))).toBe(false);
    expect((await check(fleet, join(home, "file"))).status).toBe(0);
  });

  it("is left alone by library calls with `cache: false`, and only by those", async () => {
    const [space, home] = [fleet.copy(), scratchFolder()];
    vi.stubEnv("XDG_CACHE_HOME", home);
    const [source, off] = [space.path("models/terse"), { cache: false, config: space.path("chatgate.yaml") }];
    await add("terse", source, off);
    await review("terse", off);
    await record({ ...off, reason: "Again", models: ["terse"] });
    await checkFleet({ ...off, models: ["terse"] });
    await diff(source, source, off);
    await scan(source, off);
    expect(readdirSync(home)).toEqual([]);
    await Promise.all([scan(space.path(TEMPLATE), off), scan(source)]);
    expect(readdirSync(join(home, "chatgate/analysis"))).toHaveLength(1);
  });

  it.each([
    [TEMPLATE, "add_generation_prompt", "add_generation_promp_"],
    ["models/helpdesk/tokenizer.json", '"<|end|>"', '"<|fin|>"'],
    ["models/helpdesk/generation_config.json", "2", "1"],
  ])("notices an edit to %s that keeps its size and date", async (name, from, to) => {
    const [space, home] = [fleet.copy(), scratchFolder()];
    const date = () => utimesSync(space.path(name), 1000, 1000);
    date();
    expect((await check(space, home)).status).toBe(0);
    space.edit(name, from, to);
    date();
    const { stdout } = await uncached(space);
    expect(
      JSON.parse(stdout).models[0].findings.some(
        ({ check: kind, status }) => kind !== "provenance" && status === "blocking",
      ),
    ).toBe(true);
    expect(await check(space, home)).toMatchObject({ status: 1, stdout });
  });

  it("is not shared with another build", () => {
    const [installed, home] = [scratchFolder(), scratchFolder()];
    for (const name of ["dist/bin", "assets", "package.json"])
      cpSync(join(root, name), join(installed, name), { recursive: true });
    for (const name of ["node_modules", "dist/engines"]) symlinkSync(join(root, name), join(installed, name));
    const command = join(installed, "dist/bin/chatgate.js");
    const entries = () => {
      execFileSync(process.execPath, [command, "check"], { cwd: fleet.folder, env: { XDG_CACHE_HOME: home } });
      return filesIn(home).length;
    };
    const first = entries();
    expect(entries()).toBe(first);
    appendFileSync(command, "\n");
    expect(entries()).toBe(2 * first);
  });
});
