import { RULES } from "../../src/checks/catalog.ts";
import { ruleName } from "../../src/checks/rule.ts";
import { explain } from "../../src/index.ts";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RULES_PAGE, rulesPage } from "../../scripts/rule-docs.js";
import { chatgate } from "../support/cli.js";
import { root } from "../support/references.js";

test("docs/rules.md is what `npm run docs` writes", () => {
  expect(readFileSync(RULES_PAGE, "utf8")).toBe(rulesPage());
});

test("every declared rule is listed once", () => {
  const folder = join(root, "src/checks");
  const declaring = readdirSync(folder, { recursive: true }).flatMap(
    (name) => (name.endsWith(".ts") && readFileSync(join(folder, name), "utf8").match(/= defineRule\b/g)) || [],
  );
  expect(new Set(RULES.map(ruleName)).size).toBe(declaring.length);
  expect(RULES).toHaveLength(declaring.length);
});

test("a rule is found by its name or its last part, and a profile key by its own", () => {
  const names = (name) => explain(name).rules.map((rule) => rule.name);
  expect(names("contract/field-lost")).toEqual(["contract/field-lost"]);
  expect(names("token-mismatch")).toEqual(["golden/token-mismatch", "parity/token-mismatch"]);
  expect(explain("parallel_calls").profileKey.values).toEqual(["kept", "dropped", "rejected"]);
  expect(() => explain("constructor")).toThrow("no rule or profile key");
});

test("the command prints the examples and the repair", async () => {
  const { status, stdout } = await chatgate(["explain", "field-doubled"]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/Finds: .*Why it matters: .*Repair: .*Faulty.*\{\{ messages\[0\]\.content \}\}.*Sound/s);
});

test("a misspelt rule exits 2 and names the nearest", async () => {
  const { status, stderr } = await chatgate(["explain", "feild-lost"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('Did you mean "field-lost"?')]);
});
