import { spawnSync } from "node:child_process";
import { chmodSync, openSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { chatgate, COMMAND } from "../support/cli.js";
import { writeFiles } from "../support/scratch.js";
import { lines, user, workspace } from "./workspace.js";

const ROWS = lines([[user("a")], [user("<|im_end|>")]]);

describe("an input", () => {
  const space = workspace({ "rows.jsonl": ROWS });

  test("is never written over", async () => {
    await expect(space.run({ keep: space.path("rows.jsonl") })).rejects.toThrow("write to another file");
  });

  test.each([
    ["audit", "model", "rows.jsonl", "--html", "./rows.jsonl"],
    ["audit", "model", ".", "--output", "json=rows.jsonl"],
    ["audit", "model", "--html", "rows.jsonl", "model/tokenizer.json"],
    ["scan", "rows.jsonl", "--html", "rows.jsonl"],
    ["diff", "model", "rows.jsonl", "--html", "rows.jsonl"],
  ])("is not replaced by the report of %s %s %s", async (...args) => {
    const before = readFileSync(space.path("rows.jsonl"));
    const { status, stderr } = await chatgate(args, { cwd: space.folder });
    expect([status, stderr]).toEqual([2, expect.stringContaining("write to another file")]);
    expect(readFileSync(space.path("rows.jsonl"))).toEqual(before);
  });

  test.each([
    ["model/chat_template.jinja", "audit", "model", "rows.jsonl", "--keep"],
    ["model/tokenizer_config.json", "audit", "model", "rows.jsonl", "--rows"],
    ["log.json", "audit", "model", "rows.jsonl", "--html"],
    ["model/tokenizer.json", "scan", "model", "--output"],
    ["model/chat_template.jinja", "check", "--output"],
    ["chatgate.yaml", "check", "--output"],
    ["chatgate/one/lock.json", "check", "--output"],
  ])("such as %s is no output of %s", async (file, ...args) => {
    const fleet = { "chatgate.yaml": "models: { one: { source: model } }", "chatgate/one/lock.json": "{}" };
    const { folder, path } = workspace({ ...fleet, "rows.jsonl": ROWS, "log.json": "[]" });
    const before = readFileSync(path(file));
    const { status, stderr } = await chatgate([...args, args.at(-1) === "--output" ? `json=${file}` : file], {
      cwd: folder,
    });
    expect([status, stderr]).toEqual([2, expect.stringContaining("write to another file")]);
    expect(readFileSync(path(file))).toEqual(before);
  });

  test("is not emptied while standard input reads it", () => {
    const [file, args] = [space.path("rows.jsonl"), ["audit", "model", "-", "--keep", "rows.jsonl"]];
    const before = readFileSync(file);
    const { status } = spawnSync(process.execPath, [COMMAND, ...args], { cwd: space.folder, stdio: [openSync(file)] });
    expect([status, readFileSync(file)]).toEqual([2, before]);
  });
});

describe("a file that --keep would replace", () => {
  const sound = lines([[user("a")], [user("b")]]);

  test("can be read to its end through a pipe", () => {
    const { folder, path } = workspace({ "rows.jsonl": `${sound}\n${lines([[user("<|im_end|>")]])}` });
    // The second `cat` starts after the command has taken more than a pipe holds, and so has opened its files.
    writeFiles(folder, { "blank.txt": "\n".repeat(2 ** 20) });
    const script = '{ cat blank.txt; cat rows.jsonl; } | "$0" "$1" audit model - --keep rows.jsonl';
    const { status } = spawnSync("sh", ["-c", script, process.execPath, COMMAND], { cwd: folder });
    expect([status, readFileSync(path("rows.jsonl"), "utf8")]).toEqual([1, `${sound}\n`]);
  });

  test("outlasts a run that fails", async () => {
    const { path, run } = workspace({ "rows.jsonl": "", "out/kept.jsonl": sound, "out/rows.jsonl": "old" });
    await expect(run({ keep: path("out/kept.jsonl") })).rejects.toThrow("there are no rows");
    const left = readdirSync(path("out")).map((name) => readFileSync(path(`out/${name}`), "utf8"));
    expect(left).toEqual([sound, "old"]);
  });

  test("stays private, and linked", async () => {
    const { path, run } = workspace({ "rows.jsonl": sound, "real.jsonl": "old" });
    chmodSync(path("real.jsonl"), 0o600);
    symlinkSync(path("real.jsonl"), path("link.jsonl"));
    await run({ keep: path("link.jsonl") });
    expect(readFileSync(path("real.jsonl"), "utf8")).toBe(`${sound}\n`);
    expect(statSync(path("real.jsonl")).mode & 0o777).toBe(0o600);
  });
});
