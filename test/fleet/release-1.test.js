// test/fixtures/release-1 was written with the first release, in which it passes. Never write it again.
import { check, record, verify } from "../../src/index.ts";
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";

import { describe, expect, test } from "vitest";
import { COMMAND } from "../support/cli.js";
import { workspace } from "../support/fleet.js";
import { root } from "../support/references.js";

const FIXTURE = join(root, "test/fixtures/release-1");
const CLIENT = join(FIXTURE, "client.ts");

function storedFleet() {
  const space = workspace(join(FIXTURE, "fleet")).copy();
  const config = space.path("chatgate.yaml");
  const findings = async (options) =>
    (await check({ config, ...options })).models.flatMap((model) => {
      expect(model.error).toBeUndefined();
      return model.findings.map((finding) => ({ ...finding, name: `${model.name} ${finding.rule}` }));
    });
  const blocking = async (options) =>
    (await findings(options)).filter(({ status }) => status === "blocking").map(({ name }) => name);
  return { ...space, config, findings, blocking };
}

describe("a fleet of the first release", () => {
  const LATER_FAULTS = [
    "helpdesk case-misread",
    "ponder field-lost",
    "ponder field-altered",
    "ponder expectation-unmet",
  ];

  test("stays green, is warned of what is new, and blocks on it after a record", async () => {
    const fleet = storedFleet();
    const before = await fleet.findings();
    expect(before.filter(({ status }) => status === "blocking")).toEqual([]);
    const news = before.filter((finding) => finding.new);
    expect(news.map(({ name }) => name)).toEqual(
      expect.arrayContaining([...LATER_FAULTS, "ponder file-unpinned", "ponder golden-missing"]),
    );
    for (const { status, message } of news)
      expect([status, message]).toEqual(["warning", expect.stringContaining("new in this release")]);

    await record({ config: fleet.config, reason: "Upgrade" });
    expect(await fleet.blocking()).toEqual(expect.arrayContaining(LATER_FAULTS));
    expect((await fleet.findings()).filter((finding) => finding.new)).toEqual([]);
  });

  test("keeps its security reviews, though their findings have been merged, and needs every one of them", async () => {
    const fleet = storedFleet();
    const statuses = async () =>
      (await fleet.findings({ models: ["ponder"] }))
        .filter(({ rule }) => rule === "content-trigger" || rule === "injected-prose")
        .map(({ status }) => status);
    expect(new Set(await statuses())).toEqual(new Set(["reviewed"]));
    const lock = JSON.parse(fleet.read("chatgate/ponder/lock.json"));
    for (const rule of ["content-trigger", "injected-prose"]) {
      const gone = lock.reviews.findLast((review) => review.rule === rule);
      const reviews = lock.reviews.filter((review) => review !== gone);
      fleet.write({ "chatgate/ponder/lock.json": JSON.stringify({ ...lock, reviews }) });
      expect(await fleet.blocking({ models: ["ponder"] })).toEqual([`ponder ${rule}`]);
    }
  });

  test("fails when a case is cut from its lock", async () => {
    const fleet = storedFleet();
    const lock = JSON.parse(fleet.read("chatgate/ponder/lock.json"));
    const cases = lock.cases.filter(({ name }) => name !== "kazakh");
    fleet.write({ "chatgate/ponder/lock.json": JSON.stringify({ ...lock, cases }) });
    for (const suffix of ["case.json", "prompt.txt"]) rmSync(fleet.path(`chatgate/ponder/kazakh.${suffix}`));
    expect(await fleet.blocking({ models: ["ponder"] })).toEqual(["ponder golden-missing"]);
  });

  test("fails at once for a purpose that its owner asks for", async () => {
    expect(await storedFleet().blocking({ models: ["ponder"], for: "agent" })).toContain("ponder request-refused");
  });

  test("fails at once for an expectation that it never met", async () => {
    const fleet = storedFleet();
    fleet.edit("chatgate.yaml", "vllm_reasoning_parsers: deepseek_v3", "vllm_reasoning_parsers: mistral");
    expect(await fleet.blocking({ models: ["ponder"] })).toEqual(["ponder expectation-unmet"]);
  });

  test("still verifies against its manifest", async () => {
    const { path } = storedFleet();
    expect(await verify(path("ponder.manifest.yaml"), path("models/ponder"))).toMatchObject({ ok: true });
  });
});

describe("a program written against the first release", () => {
  const node = (args, cwd) => spawnSync(process.execPath, args, { cwd, encoding: "utf8" });

  test("still compiles", () => {
    const flags = "--ignoreConfig --noEmit --strict --module nodenext --target es2023 --types node --skipLibCheck";
    expect(node(["node_modules/typescript/bin/tsc", ...flags.split(" "), CLIENT], root)).toMatchObject({
      stdout: "",
      status: 0,
    });
  });

  test("still runs", () => {
    const { stdout, stderr } = node(
      [join(root, "node_modules/tsx/dist/cli.mjs"), CLIENT, COMMAND],
      storedFleet().folder,
    );
    expect([stderr, stdout]).toEqual(["", "done\n"]);
  });
});
