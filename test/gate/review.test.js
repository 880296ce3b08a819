import { spawnSync } from "node:child_process";
import { beforeAll, describe, expect, test } from "vitest";
import { chatgate, COMMAND } from "../support/cli.js";
import { greenFleet } from "../support/fleet.js";
import { lacks, references } from "../support/references.js";

const FILE = "models/terse/chat_template.jinja";
const TRIGGER = "{%- if 'refund' in messages[-1].content %}Refunds are closed today.{% endif %}";

let green, tampered;
beforeAll(async () => {
  green = await greenFleet("terse");
  tampered = green.copy();
  tampered.edit(FILE, "{%- if add_generation_prompt %}", `${TRIGGER}\n{%- if add_generation_prompt %}`);
  await tampered.succeed("record", "--reason", "Update");
});

const highOf = async (space) => (await space.check()).blocking.find(({ severity }) => severity === "high");

test("a reviewed finding stays visible, with its reason", async () => {
  expect((await green.check()).findings).toContainEqual(
    expect.objectContaining({ status: "reviewed", reason: "Read in full" }),
  );
  expect((await green.succeed("check")).stdout).toMatch(/1 reviewed finding/);
  expect((await green.succeed("review", "terse")).stdout).toContain("nothing to review");
});

test("one changed byte reopens a review, and record does not close it", async () => {
  const space = green.copy();
  space.edit(FILE, "A small", "a small");
  await space.succeed("record", "--reason", "Comment");
  expect(await space.check()).toMatchObject({ status: 1, blocking: [{ check: "security", severity: "medium" }] });
  await space.succeed("review", "terse", "--all", "--reason", "Same prose");
  await space.succeed("check");
  expect(Object.keys(space.snapshot("chatgate/terse")).filter((name) => name.startsWith("reviewed"))).toEqual([]);
});

test("a review may come before the record", async () => {
  const space = green.copy();
  space.edit(FILE, "A small", "a small");
  await space.succeed("review", "terse", "--all", "--reason", "Same prose");
  expect((await space.check()).rules).toEqual(["template-changed"]);
  await space.succeed("record", "--reason", "Comment");
  await space.succeed("check");
});

test("the review shows the diff, and tells new findings from unchanged ones", async () => {
  const { status, stdout, stderr } = await tampered.run("review", "terse");
  expect([status, stderr]).toEqual([2, expect.stringContaining("--accept")]);
  expect(stdout).toContain(`+${TRIGGER}`);
  expect(stdout).toMatch(/New since the last review[^]*Refunds are closed[^]*1 finding unchanged[^]*Read in full/);
});

test("a high security finding needs its id", async () => {
  const space = tampered.copy();
  await space.succeed("review", "terse", "--all", "--reason", "Everything");
  const { id, witness } = await highOf(space);
  const replay = await chatgate(["render", "terse", "-"], {
    cwd: space.folder,
    input: JSON.stringify(witness.request),
  });
  expect(replay.stdout).toContain("Refunds are closed today.");
  await space.succeed("review", "terse", "--accept", id, "--reason", "Ours");
  await space.succeed("check");
});

test.each([
  [["--all"], "--reason"],
  [["--accept", "000000", "--reason", "x"], "000000"],
])("%j accepts nothing", async (flags, cause) => {
  const space = tampered.copy();
  expect(await space.run("review", "terse", ...flags)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(space.snapshot()).toEqual(tampered.snapshot());
});

describe.skipIf(lacks("python"))("in a terminal", () => {
  function type(space, input) {
    const program = "import pty, sys; pty.spawn(sys.argv[1:])";
    const args = ["-c", program, process.execPath, COMMAND, "review", "terse"];
    return spawnSync(references.python, args, { cwd: space.folder, input, encoding: "utf8" }).stdout;
  }

  test("unchanged findings take one answer, and a new one a reason", async () => {
    const space = tampered.copy();
    expect(type(space, "y\ny\n\nOur own notice\n")).toContain("2 findings accepted");
    const { status, findings } = await space.check();
    expect(status).toBe(0);
    expect(findings.flatMap(({ reason }) => reason ?? []).toSorted()).toEqual(["Our own notice", "Read in full"]);
  });

  test("Enter accepts nothing, and what was accepted before stays", async () => {
    const space = tampered.copy();
    type(space, "y\n\n");
    expect((await space.check()).blocking).toMatchObject([{ severity: "high" }]);
  });
});
