import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Template } from "../../src/jinja/template.ts";
import { ATTACKS } from "./support/attacks.js";

it("refuses every attack by the name of a limit, under a 512 MB heap", () => {
  const script = join(import.meta.dirname, "support/run-attacks.js");
  const lines = execFileSync(process.execPath, ["--max-old-space-size=512", script, "render"], { encoding: "utf8" });
  expect(
    lines
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject(
    Object.entries(ATTACKS).map(([name, [, limit]]) => ({
      name,
      kind: "limit",
      message: expect.stringContaining(limit),
    })),
  );
});

it.each(Object.keys(ATTACKS).filter((name) => /endless|deep|nested in/.test(name)))(
  "stops %s before the stack ends, in the mode that uses most of it",
  (name) => {
    const [source, limit] = ATTACKS[name];
    expect(() => new Template(source).trace({}, { intercept: (_node, value) => value })).toThrow(limit);
  },
);

it("refuses input that is nested too deeply or contains itself", () => {
  const loop = [];
  loop.push(loop);
  const deep = JSON.parse(`${"[".repeat(2000)}${"]".repeat(2000)}`);
  for (const value of [loop, deep])
    expect(() => new Template("{{ value }}").render({ value })).toThrow("levels of nesting in a value");
});

it("lets a template go through 2,000 messages once for each of them", () => {
  const messages = Array.from({ length: 2000 }, () => ({ role: "user" }));
  const source =
    "{% for m in messages %}{% for n in messages %}{% if n.role is none %}!{% endif %}{% endfor %}.{% endfor %}";
  expect(new Template(source).render({ messages })).toBe(".".repeat(2000));
});

it("gives each render a whole budget, even after one that used its own up", () => {
  const template = new Template("{{ ('a' * size)|length }}{{ ('b' * size)|length }}{{ ('c' * size)|length }}");
  expect(() => template.render({ size: 30_000_000 })).toThrow("steps in one render");
  expect(template.render({ size: 10 })).toBe("101010");
});
