// Each line of templates.txt is a tiny template, with ⏎ for a line break. The lint must flag it for exactly those
// engines that really render it otherwise than transformers, so a rule that an engine outgrows fails here.
import { lintPortability } from "../../src/checks/portability/lint.ts";
import { PORTABILITY_RULES } from "../../src/checks/portability/rules.ts";
import { MISSING_FILTERS } from "../../src/checks/portability/rules/missing-filter.ts";
import { MISSING_FUNCTIONS } from "../../src/checks/portability/rules/missing-function.ts";
import { MISSING_METHODS } from "../../src/checks/portability/rules/missing-method.ts";
import { MISSING_TESTS } from "../../src/checks/portability/rules/missing-test.ts";
import { PORTABILITY_TARGETS } from "../../src/checks/portability/targets.ts";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { bareModel } from "../support/bare-model.js";
import { lacks, root } from "../support/references.js";
import { PRELUDE, REAL_ENGINES } from "./real-engines.js";

const lines = readFileSync(join(import.meta.dirname, "templates.txt"), "utf8")
  .trimEnd()
  .split("\n");
const templates = lines.map((line) => PRELUDE + line.replaceAll("⏎", "\n"));
const findings = templates.map((source) => lintPortability(bareModel(source), PORTABILITY_TARGETS));
const tables = { filter: MISSING_FILTERS, test: MISSING_TESTS, method: MISSING_METHODS, function: MISSING_FUNCTIONS };
const missingNames = Object.entries(tables).flatMap(([noun, table]) =>
  table.flatMap(([names]) => names.split(" ").map((name) => ({ noun, name }))),
);

it("has a template for every rule and every missing name", () => {
  const all = findings.flat();
  expect(new Set(all.map(({ rule }) => rule))).toEqual(new Set(PORTABILITY_RULES.map(({ id }) => id)));
  const isShown = ({ noun, name }) => all.some(({ message }) => message.endsWith(`the ${noun} "${name}" is missing`));
  expect(missingNames.filter((each) => !isShown(each))).toEqual([]);
});

it("is all in the manual", () => {
  const page = readFileSync(join(root, "docs/portability.md"), "utf8");
  const names = [...PORTABILITY_RULES.map(({ id }) => id), ...missingNames.map(({ name }) => name)];
  expect(names.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

describe.skipIf(lacks("corpus", "python", "baselinePython", "llamaServer"))("on the real engine", () => {
  let reference;

  it.for(PORTABILITY_TARGETS)("flags exactly what %s gets wrong", { timeout: 300_000 }, async (target) => {
    reference ??= REAL_ENGINES.transformers(templates);
    expect(lines.filter((_, index) => reference[index].error !== undefined)).toEqual([]);

    const results = await REAL_ENGINES[target](templates);
    const disagreements = lines.flatMap((line, index) => {
      const differs = results[index].text !== reference[index].text;
      const flagged = findings[index].some(({ engine }) => engine.split(", ").includes(target));
      return differs === flagged ? [] : [`${differs ? "missed" : "stale"}: ${line}`];
    });
    expect(disagreements).toEqual([]);
  });
});
