import { rmSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { check } from "../../src/index.ts";
import { exampleModels, greenFleet } from "../support/fleet.js";

let green;
beforeAll(async () => {
  green = await greenFleet("helpdesk", "ponder");
});

function expectRefusal({ status, stderr }, cause) {
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/\n\s+at |unexpected failure/);
  expect(status).toBe(2);
}

const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 11422654\n`;
const TOKENIZER = "models/helpdesk/tokenizer.json";

test.each([
  [["check", "helpdsk"], /no model "helpdsk". Did you mean "helpdesk"/],
  [["chek"], /Did you mean check/],
  [["check", "--format", "xml"], /Allowed choices/],
  [["check", "--shard", "3/2"], /no shard 3\/2/],
  [["add", "helpdesk", "models/terse"], /already has a model/],
  [["add", "HelpDesk", "models/terse"], /already has a model/],
  [["add", "../outside", "models/terse"], /cannot be a name/],
  [["add", "cases", "models/terse"], /cannot be a name/],
  [["add", "new", "models/none"], /does not exist/],
  [["record", "--reason", "x", "--engine", "vllm"], /engines:/],
  [[], /Usage/],
])("%j is refused, and writes nothing", async (args, cause) => {
  const before = green.snapshot();
  expectRefusal(await green.run(...args), cause);
  expect(green.snapshot()).toEqual(before);
});

test.each([
  ["version: 1\nmodels:\n  a:\n    sorce: x\n", /chatgate.yaml:4: .*unknown key "sorce". Did you mean "source"/],
  ["version: 1\nmodels: {}\n", /has no models/],
  ["", /has no models/],
  ["version: 2\n", /format version 2/],
  ["models:\n  a: { source: x }\n  a: { source: y }\n", /line 3/],
  ["models:\n  a: { source: x, expect: { system: [] } }\n", /must allow a value/],
  ["models:\n  ../a: { source: x }\n", /cannot be a name/],
  ["models:\n  a: { source: x, expect: { system: ownturn } }\n", /Did you mean "own-turn"/],
  ['version: "1"\n', /version: write 1 without quotes/],
  ["models:\n  a:\n    source: x\n    tool_parser:\n", /tool_parser: a value is missing. Use one of: .*hermes/],
])("the config %j is refused", async (config, cause) => {
  const space = green.copy();
  space.write({ "chatgate.yaml": config });
  expectRefusal(await space.run("check"), cause);
});

test.each(["provenance", "security", "golden", "expect"])("%s cannot be a warning", async (name) => {
  const space = green.copy();
  space.edit("chatgate.yaml", "models:", `warn: [parity, ${name}]\nmodels:`);
  const result = await space.run("check");
  expectRefusal(result, /always block/);
  expect(result.stdout).toBe("");
  await expect(check({ config: space.path("chatgate.yaml") })).rejects.toThrow(/always block/);
});

test.each([
  ["a missing folder", (space) => rmSync(space.path("models/helpdesk"), { recursive: true }), /does not exist/],
  ["an LFS pointer", (space) => space.write({ [TOKENIZER]: POINTER }), /git lfs pull/],
  ["a truncated file", (space) => space.write({ [TOKENIZER]: space.read(TOKENIZER).slice(0, 3000) }), /truncated|cut/],
  [
    "a newer lock",
    (space) => space.edit("chatgate/helpdesk/lock.json", '"version": 1', '"version": 2'),
    /newer format version 2/,
  ],
  [
    "a conflict",
    (space) => space.edit("chatgate/helpdesk/lock.json", '  "reason"', '<<<<<<< HEAD\n  "reason"'),
    /merge conflict/,
  ],
])("%s does not hide the other model", async (_, damage, cause) => {
  const space = green.copy();
  damage(space);
  const before = space.snapshot("chatgate");
  expectRefusal(await space.run("check"), cause);
  expect((await space.check()).models.map(({ ok }) => ok)).toEqual([false, true]);
  expectRefusal(await space.run("record", "--reason", "x"), cause);
  expect(space.snapshot("chatgate")).toEqual(before);
});

test("a failed first add leaves no config", async () => {
  const space = exampleModels();
  space.write({ [TOKENIZER]: POINTER });
  const before = space.snapshot();
  expectRefusal(await space.run("add", "helpdesk", "models/helpdesk"), /LFS/);
  expect(space.snapshot()).toEqual(before);
});

test("scan never calls an unreadable source clean", async () => {
  const { status, stdout } = await green.run("scan", "none.jinja", "models/terse", "--format", "json");
  expect(status).toBe(2);
  expect(JSON.parse(stdout)).toMatchObject({
    ok: false,
    models: [{ ok: false, error: expect.any(String) }, { ok: true }],
  });
});

test("shards cover the fleet once", async () => {
  const shards = await Promise.all(["1/2", "2/2"].map((shard) => green.check("--shard", shard)));
  expect(shards.map(({ models }) => models.map(({ name }) => name))).toEqual([["helpdesk"], ["ponder"]]);
});
