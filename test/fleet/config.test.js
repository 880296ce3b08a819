import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { withModel } from "../../src/fleet/config/edit.ts";
import { root } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";

describe("adding a model", () => {
  const added = (config) => withModel(config, "new", { source: "a b/c", template: undefined });

  test("leaves every other byte alone", () => {
    const [head, tail] = [
      "# Ours\nmodels:\n    old:   # first\n        source: 'x'  # why\n",
      "\n# Policy\nwarn: [ parity ]\n",
    ];
    const expected = `${head}    new:\n        source: a b/c\n${tail}`;
    expect(added(head + tail)).toBe(expected);
    expect(added((head + tail).replaceAll("\n", "\r\n"))).toBe(expected.replaceAll("\n", "\r\n"));
  });

  test.each([
    "# kept",
    "version: 1 # kept",
    "models: # kept\n",
    "models: {} # kept\n",
    "models:\n  # kept\nwarn: []\n",
    "models: { old: { source: x } } # kept\n",
    "models:\n  old: &base { source: x } # kept\n  other: *base",
    "models:\n  old:\n    source: |\n      x\n\n  # kept\n",
  ])("keeps the comment and the rest of %j", (config) => {
    const before = parse(config) ?? {};
    expect(added(config)).toContain("# kept");
    expect(parse(added(config))).toEqual({ ...before, models: { ...before.models, new: { source: "a b/c" } } });
  });
});

describe("the JSON Schema", () => {
  const text = readFileSync(join(root, "chatgate.schema.json"), "utf8");

  test("is up to date; `npm run schema` writes it", () => {
    const fresh = join(scratchFolder(), "schema.json");
    execFileSync(process.execPath, ["scripts/schema.js", fresh], { cwd: root });
    expect(text).toBe(readFileSync(fresh, "utf8"));
  });

  test("takes real configs, and refuses what the gate refuses", () => {
    const valid = new Ajv().compile(JSON.parse(text));
    const [, documented] = /```yaml\n([^]*?)```/.exec(readFileSync(join(root, "docs/config.md"), "utf8"));
    const configs = [
      readFileSync(join(root, "examples/chatgate.yaml"), "utf8"),
      documented,
      "warn: [golden]",
      "models: { a: { sorce: x } }",
    ];
    expect(configs.map((config) => valid(parse(config)))).toEqual([true, true, false, false]);
  });
});
