import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, test } from "vitest";
import { check } from "../../src/index.ts";
import { chatgate, COMMAND } from "../support/cli.js";
import { greenFleet } from "../support/fleet.js";

const FILE = "models/terse/chat_template.jinja";
let edited;
beforeAll(async () => {
  edited = await greenFleet("terse");
  edited.edit(FILE, "one short sentence", "two short sentences");
});

async function verdicts(space) {
  const { models } = await check({ config: space.path("chatgate.yaml") });
  return models.map(({ name, error, findings }) => [name, error, findings.map(({ id, status }) => `${id} ${status}`)]);
}

const COMMANDS = [
  ["add", "ponder", "models/ponder"],
  ["record", "--reason", "Longer"],
  ["review", "terse", "--all", "--reason", "Longer"],
];

describe.each(["kill", "full-disk"])("%s", (FAILURE) => {
  test.each(COMMANDS)("at any step of %s leaves the old state or the new one", async (...args) => {
    const finished = edited.copy();
    await finished.succeed(...args);
    const [before, after] = [await verdicts(edited), await verdicts(finished)];
    expect(after).not.toEqual(before);

    const node = ["--import", join(import.meta.dirname, "failing-disk.js")];
    let step = 1;
    for (; ; step++) {
      const space = edited.copy();
      const { status, stderr } = await chatgate(args, {
        cwd: space.folder,
        node,
        env: { FAILURE, STEP: String(step) },
      });
      if (!stderr.includes("interrupted")) break;
      expect([status, stderr]).toEqual(
        FAILURE === "kill" ? ["SIGKILL", "interrupted\n"] : [2, expect.stringContaining("disk is full")],
      );
      const state = await verdicts(space);
      expect([before, after], `step ${step}`).toContainEqual(state);
      if (FAILURE !== "kill" || JSON.stringify(state) === JSON.stringify(after)) continue;
      rmSync(space.path("chatgate.yaml.lock"), { recursive: true, force: true });
      await space.succeed(...args);
      expect(await verdicts(space), `again after step ${step}`).toEqual(after);
    }
    expect(step).toBeGreaterThan(3);
  });
});

test("the claim of a killed writer lapses", async () => {
  const space = edited.copy();
  mkdirSync(space.path("chatgate.yaml.lock"));
  expect((await space.run("record", "--reason", "Longer")).status).toBe(0);
});

test("adds at once all land", async () => {
  const space = edited.copy();
  await Promise.all(["a", "b", "c"].map((name) => space.succeed("add", name, "models/ponder")));
  expect((await space.check("a", "b", "c")).status).toBe(0);
});

test("a record and a review at once lose nothing that either reports as done", async () => {
  const space = edited.copy();
  const [recorded, reviewed] = await Promise.all(COMMANDS.slice(1).map((args) => space.run(...args)));
  const blocking = new Set((await space.check()).blocking.map((finding) => finding.check));
  expect([recorded.status === 0, reviewed.status === 0]).toEqual([
    !blocking.has("provenance"),
    !blocking.has("security"),
  ]);
  expect([recorded.status, reviewed.status]).toContain(0);
});

test("a closed pipe keeps the exit code, and prints no error", async () => {
  const child = spawn(process.execPath, [COMMAND, "check"], { cwd: edited.folder });
  child.stdout.destroy();
  expect(await Promise.all([once(child, "close"), text(child.stderr)])).toEqual([
    [1, null],
    expect.not.stringContaining("EPIPE"),
  ]);
});
