import { expect, test } from "vitest";
import { chatgate } from "../support/cli.js";
import { greenFleet, TEMPLATE } from "../support/fleet.js";

test.each(["add", "review", "check", "record", "scan", "render", "diff", "manifest", "verify"])(
  "%s --help has an example",
  async (command) => {
    const { status, stdout } = await chatgate([command, "--help"]);
    expect([status, stdout]).toEqual([0, expect.stringMatching(new RegExp(`Examples?:\n {2}chatgate ${command}\\s`))]);
  },
);

test("hostile text stays text in every command", async () => {
  const hostile = "\u001B[2J\u009B0m\u202Eevil\n::error::forged\n  ::stop-commands::x ##[error]y";
  const space = await greenFleet("helpdesk");
  const planted = `{%- if 'go' in messages[0].content %}{{ raise_exception('${hostile}') }}{% endif %}${hostile}`;
  space.edit(TEMPLATE, "{%- if tools %}", `${planted}{%- if tools %}`);
  space.write({
    "go.json": '[{"role": "user", "content": "go"}]',
    "hi.json": JSON.stringify([{ role: "user", content: hostile }]),
  });

  for (const args of [
    ["check", "--verbose"],
    ["check", "--format", "json"],
    ["scan", "models/helpdesk"],
    ["record", "--reason", hostile],
    ["review", "helpdesk", "--all", "--reason", hostile],
    ["add", "copy", "models/helpdesk", "--verbose"],
    ["render", "helpdesk", "go.json"],
    ["render", "helpdesk", "hi.json", "--format", "json"],
    ["check", hostile],
    [`--${hostile}`],
  ]) {
    const { stdout, stderr } = await space.run(...args);
    expect(stdout + stderr, args.join(" ")).toContain("evil");
    expect(`${stdout}\n${stderr}`, args.join(" ")).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}]|^\s*::|##\[/mu);
  }
});
