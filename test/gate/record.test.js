import { rmSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { greenFleet, TEMPLATE } from "../support/fleet.js";

let green;
beforeAll(async () => {
  green = await greenFleet("helpdesk", "terse");
});

const reasons = (space) =>
  Object.fromEntries(
    JSON.parse(space.read("chatgate/helpdesk/lock.json")).cases.map(({ name, reason }) => [name, reason]),
  );

test.each([[[]], [["--reason", "  "]]])("record needs a reason: %j", async (flags) => {
  expect(await green.run("record", ...flags)).toMatchObject({ status: 2, stderr: expect.stringContaining("--reason") });
});

test("a record with nothing to accept writes nothing", async () => {
  const space = green.copy();
  expect((await space.succeed("record", "--reason", "Again")).stdout).toContain("nothing to record");
  expect(space.snapshot()).toEqual(green.snapshot());
});

test("record shows the change, and keeps its reason with the changed cases only", async () => {
  const space = green.copy();
  space.write({ "chatgate/helpdesk/NOTES.md": "Ours" });
  space.edit(TEMPLATE, "<|turn|>tools\\n", "<|turn|>functions\\n");
  const { stdout } = await space.succeed("record", "--reason", "New header");
  expect(stdout).toContain("+    {{- '<|turn|>functions");
  expect(stdout).toMatch(/cases changed: tools_offered, tool_call/);
  expect(reasons(space)).toMatchObject({ tool_call: "New header", plain: "Added to the fleet" });
  expect(space.read("chatgate/helpdesk/NOTES.md")).toBe("Ours");
  await space.succeed("check");
});

test("a template that does not parse is a finding, and is not recorded", async () => {
  const space = green.copy();
  space.edit(TEMPLATE, "{%- endmacro %}", "");
  expect(await space.check()).toMatchObject({ status: 1, rules: expect.arrayContaining(["syntax-error"]) });
  expect((await space.run("record", "--reason", "Broken")).status).toBe(1);
  expect(space.snapshot("chatgate")).toEqual(green.snapshot("chatgate"));
});

test("--cover makes an edit to a rare branch move a golden", async () => {
  const space = green.copy();
  space.edit(TEMPLATE, "{%- if tools %}", "{%- if messages | length > 11 %}{{ '' }}{% endif %}{%- if tools %}");
  await space.succeed("record", "helpdesk", "--cover", "--reason", "Cover");
  await space.succeed("review", "helpdesk", "--all", "--reason", "Harmless");
  const { status, coverage } = await space.check();
  expect([status, coverage[0].missed]).toEqual([0, []]);
  expect((await space.succeed("record", "helpdesk", "--cover", "--reason", "Again")).stdout).toContain(
    "nothing to record",
  );
  space.edit(TEMPLATE, "{{ '' }}", "{{ ' ' }}");
  expect((await space.check()).rules).toContain("text-mismatch");
});

describe("the user's cases", () => {
  const withTools = {
    messages: [{ role: "user", content: "Hi" }],
    tools: [{ type: "function", function: { name: "f" } }],
  };

  test("a case needs a golden, and a golden needs its case", async () => {
    const space = green.copy();
    space.write({ "chatgate/cases/hello.yaml": "messages:\n  - { role: user, content: Hello }\n" });
    expect((await space.check()).rules).toEqual(["golden-missing"]);
    await space.succeed("record", "--reason", "New case");
    expect(space.read("chatgate/helpdesk/hello.prompt.txt")).toBe("<|turn|>user\nHello<|end|>\n");
    expect(space.read("chatgate/terse/hello.prompt.txt")).toContain("Hello");
    space.edit("chatgate/cases/hello.yaml", "Hello", "Goodbye");
    expect((await space.check()).rules).toEqual(["case-changed"]);
    rmSync(space.path("chatgate/cases/hello.yaml"));
    expect((await space.check()).rules).toEqual(["golden-orphaned"]);
  });

  test("a refusal is an error, unless the case expects it", async () => {
    const space = green.copy();
    space.write({ "chatgate/cases/terse/tools.json": JSON.stringify(withTools) });
    expect(await space.run("record", "--reason", "New")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("This model has no tools."),
    });
    expect((await space.check("terse")).rules).toContain("case-refused");
    space.write({ "chatgate/cases/terse/tools.json": JSON.stringify({ ...withTools, expect: "refusal" }) });
    await space.succeed("record", "--reason", "New");
    await space.succeed("check");
  });

  test("record cannot clear an invariant or an expectation", async () => {
    const space = green.copy();
    space.write({
      "chatgate/cases/x.json": JSON.stringify({ ...withTools, models: "helpdesk", expect: { excludes: "Hi" } }),
    });
    space.edit("chatgate.yaml", "source: models/helpdesk", "source: models/helpdesk\n    expect: { system: folded }");
    await space.succeed("record", "--reason", "New");
    const { blocking } = await space.check();
    expect(blocking.filter(({ check }) => check === "expect")).toHaveLength(2);
  });
});
