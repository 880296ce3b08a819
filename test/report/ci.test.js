import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { workflowText } from "../../src/fleet/workflow.ts";
import { COMMAND } from "../support/cli.js";
import { greenFleet, TEMPLATE } from "../support/fleet.js";
import { lacks, references, root } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { readCommands, readSarif, readXml } from "./readers.js";

const ACTION = readFileSync(join(root, "action.yml"), "utf8");
const GUIDE = readFileSync(join(root, "docs/ci.md"), "utf8");

/** The guide's code block that starts with this file's name. */
const recipe = (name) =>
  GUIDE.split("```")
    .find((block) => block.split("\n")[1]?.endsWith(` ${name}`))
    .replace(/^\w+\n/, "");

describe.skipIf(lacks("actionlint"))("actionlint", () => {
  function lint(workflow) {
    const files = { ".git/HEAD": "", ".github/workflows/a.yml": workflow, "node_modules/chatgate/action.yml": ACTION };
    const { status, stdout, stderr } = spawnSync(references.actionlint, {
      cwd: scratchFolder(files),
      encoding: "utf8",
    });
    return { status, output: stdout + stderr };
  }

  test.each(["chatgate.yaml", `it's "a": #b/$c.yaml`])("accepts the workflow for %s", (config) => {
    expect(lint(workflowText({ config }))).toEqual({ status: 0, output: "" });
  });

  test("accepts the Action and its recipe, and would refuse a wrong input", () => {
    const workflow = recipe(".github/workflows/chatgate.yml");
    expect(lint(workflow)).toEqual({ status: 0, output: "" });
    expect(lint(workflow.replace("sarif:", "sarf:")).output).toContain(
      'input "sarf" is not defined in action "chatgate"',
    );
  });
});

test("a path that GitHub would evaluate is refused", () => {
  expect(() => workflowText({ config: "${{ secrets.A }}/chatgate.yaml" })).toThrow("expression");
});

describe("each recipe passes a green fleet and fails a changed one", () => {
  const spaces = [];
  beforeAll(async () => {
    const green = await greenFleet("helpdesk");
    spaces.push(green, green.copy());
    spaces[1].edit(TEMPLATE, "{{- '<|turn|>assistant", "{{ '<|turn|>assistant");
    for (const { path } of spaces) {
      mkdirSync(path("node_modules/.bin"), { recursive: true });
      symlinkSync(COMMAND, path("node_modules/.bin/chatgate"));
      symlinkSync(root, path("node_modules/chatgate"));
      symlinkSync(join(root, "node_modules/vitest"), path("node_modules/vitest"));
    }
  });

  /** As GitHub runs `shell: bash`. */
  function shell({ folder }, script, env = {}) {
    const options = {
      cwd: folder,
      encoding: "utf8",
      env: { ...process.env, GITHUB_STEP_SUMMARY: "summary.md", ...env },
    };
    return spawnSync("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", script], options);
  }
  const statuses = (script, env) => spaces.map((space) => shell(space, script, env).status);

  function runAction(space, given = {}) {
    const { inputs, runs } = parse(ACTION);
    const valueOf = (expression) => {
      const [, name] = /inputs\.(\w+)/.exec(expression);
      return given[name] ?? inputs[name].default;
    };
    const step = runs.steps.at(-1);
    const env = Object.fromEntries(Object.entries(step.env).map(([name, expression]) => [name, valueOf(expression)]));
    return shell(space, step.run, { ...env, GITHUB_ACTION_PATH: root, GITHUB_OUTPUT: "outputs" });
  }

  test("the workflow", () => {
    const { defaults, steps } = parse(workflowText({ config: "chatgate.yaml" })).jobs.chatgate;
    const { run, env } = steps.find((step) => step.env);
    expect(defaults.run.shell).toBe("bash");
    expect(statuses(run, env)).toEqual([0, 1]);
    expect(spaces[1].read(steps.at(-1).with.path)).toContain("1 model fails");
  });

  test("the Action", () => {
    const [green, changed] = spaces;
    expect(runAction(green).status).toBe(0);
    const { status, stdout } = runAction(changed, { models: "helpdesk\n", sarif: "out put/a.sarif", junit: "a.xml" });
    expect(status).toBe(1);
    const line =
      changed
        .read(TEMPLATE)
        .split("\n")
        .findIndex((each) => each.includes("{{ '<|turn|>assistant")) + 1;
    expect(readCommands(stdout)).toContainEqual(
      expect.objectContaining({ name: "error", file: TEMPLATE, line: String(line) }),
    );
    expect(readSarif(changed.read("out put/a.sarif")).invocations[0].exitCode).toBe(1);
    expect(readXml(changed.read("a.xml"))[0].failures).not.toBe("0");
    expect(changed.read("summary.md")).toContain("chatgate check: 1 model fails");
    expect(changed.read("outputs")).toBe("exit-code=1\n");
  });

  test("the Action's inputs are never shell code or options", () => {
    for (const models of ["$(touch made); touch made", "--help"])
      expect(runAction(spaces[0], { models }).status).toBe(2);
    expect(existsSync(spaces[0].path("made"))).toBe(false);
  });

  test("GitLab CI", () => {
    const { script, artifacts } = parse(recipe(".gitlab-ci.yml")).chatgate;
    expect(statuses(script[0], { CI_NODE_INDEX: "1", CI_NODE_TOTAL: "2" })).toEqual([0, 1]);
    expect(spaces.map((space) => readXml(space.read(artifacts.reports.junit))[0].failures === "0")).toEqual([
      true,
      false,
    ]);
    expect(existsSync(spaces[1].path(artifacts.paths[0]))).toBe(true);
  });

  test("pre-commit", () => {
    expect(statuses(parse(recipe(".pre-commit-config.yaml")).repos[0].hooks[0].entry)).toEqual([0, 1]);
  });

  test("Vitest", () => {
    for (const space of spaces) space.write({ "chatgate.test.js": recipe("chatgate.test.js") });
    const [green, changed] = spaces.map((space) => shell(space, "node node_modules/vitest/vitest.mjs run"));
    expect([green.status, changed.status], green.stderr).toEqual([0, 1]);
    expect(changed.stderr).toContain("helpdesk: token ");
  });
});
