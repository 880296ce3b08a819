import fs, { mkdirSync, readdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import childProcess from "node:child_process";
import { createServer, connect } from "node:net";
import { once } from "node:events";
import { join } from "node:path";
import { afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { reusedReport } from "../../src/cli/reuse/reuse.ts";
import { cached } from "../../src/model/cache.ts";
import { chatgate } from "../support/cli.js";
import { greenFleet, TEMPLATE, workspace } from "../support/fleet.js";
import { scratchFolder } from "../support/scratch.js";

const entriesIn = (home) => new Set(readdirSync(home, { recursive: true }));

describe("a run is repeated", () => {
  let folder;
  const at = (name) => join(folder, name);
  beforeEach(() => {
    folder = scratchFolder({ file: "one", "inner/a": "" });
    vi.stubEnv("XDG_CACHE_HOME", scratchFolder());
  });
  afterEach(() => vi.unstubAllEnvs());

  /** Gives a function that says whether `action` had to run. */
  function runner(action, models = []) {
    return async (request = []) => {
      let ran = false;
      await reusedReport(request, async () => {
        ran = true;
        await action();
        return { models };
      });
      return ran;
    };
  }
  const rewrite = () => writeFileSync(at("file"), "two");
  const create = () => writeFileSync(at("inner/b"), "");

  it.each([
    ["a file's bytes", () => fs.readFileSync(at("file")), rewrite],
    ["a file's text", () => fs.promises.readFile(at("file"), "utf8"), rewrite],
    ["a file that was absent", () => fs.existsSync(at("inner/b")), create],
    ["a file that could not be read", () => fs.promises.readFile(at("inner/b")).catch(() => {}), create],
    ["a listing", () => fs.promises.readdir(at("inner"), { withFileTypes: true }), create],
    ["a file's kind", () => fs.statSync(at("inner/a")), () => (rmSync(at("inner/a")), mkdirSync(at("inner/a")))],
    ["a variable", () => process.env.CHATGATE_EXAMPLE, () => vi.stubEnv("CHATGATE_EXAMPLE", "1")],
    ["the time zone", () => {}, () => vi.stubEnv("TZ", "Pacific/Chatham")],
  ])("only after a change to %s", async (_, action, change) => {
    const ran = runner(action);
    expect([await ran(), await ran()]).toEqual([true, false]);
    change();
    expect([await ran(), await ran()]).toEqual([true, false]);
  });

  it("for other options", async () => {
    const ran = runner(() => {});
    expect([await ran([{ for: ["agent"] }]), await ran([{}]), await ran([{ for: ["agent"] }])]).toEqual([
      true,
      true,
      false,
    ]);
  });

  it.each([
    ["started a program", () => childProcess.execFileSync(process.execPath, ["--version"])],
    ["read through a handle", async () => (await fs.promises.open(at("file"))).close()],
    ["read with a callback", () => new Promise((resolve) => fs.readFile(at("file"), resolve))],
    ["wrote a file", () => fs.writeFileSync(at("new"), "")],
    ["met a time-out", () => cached("test", [], () => Promise.reject(new Error("late"))).catch(() => {})],
    [
      "reached a server",
      async () => {
        const server = createServer((socket) => socket.end()).listen(0, "127.0.0.1");
        await once(server, "listening");
        await once(connect(server.address().port, "127.0.0.1").resume(), "close");
        server.close();
      },
    ],
  ])("every time if it %s", async (_, action) => {
    const ran = runner(action);
    expect([await ran(), await ran()]).toEqual([true, true]);
  });

  it("every time if a model could not be checked", async () => {
    const ran = runner(() => {}, [{ error: "unreadable" }]);
    expect([await ran(), await ran()]).toEqual([true, true]);
  });

  it("if a file changed while it ran", async () => {
    const ran = runner(() => [fs.readFileSync(at("file")), write(at("file"), "two"), fs.readFileSync(at("file"))]);
    // Taken before the watch starts, like another process's.
    const { openSync, writeSync } = fs;
    const descriptor = openSync(at("file"), "r+");
    const write = (_, text) => writeSync(descriptor, text, 0);
    expect([await ran(), await ran(), await ran()]).toEqual([true, true, false]);
  });
});

describe("the command", () => {
  const home = scratchFolder();
  const check = (space, cache = home) =>
    chatgate(["check", "--format", "json"], { cwd: space.folder, env: { XDG_CACHE_HOME: cache } });
  const rulesOf = ({ stdout }) =>
    JSON.parse(stdout).models.flatMap(({ findings }) =>
      findings.filter((each) => each.status === "blocking").map(({ rule }) => rule),
    );
  let fleet, first;
  beforeAll(async () => {
    fleet = await greenFleet("helpdesk");
    fleet.edit("chatgate.yaml", "version: 1", "version: 1\nengines: [huggingface-jinja]\nwarn: [portability, parity]");
    first = await check(fleet);
  });

  it("reuses the report in a copy of the checkout, with other dates", async () => {
    const [copy, entries] = [fleet.copy(), entriesIn(home)];
    expect(readdirSync(join(home, "chatgate/reports"))).toHaveLength(1);
    const stored = () => statSync(join(home, "chatgate/runs", readdirSync(join(home, "chatgate/runs"))[0])).ino;
    const before = stored();
    utimesSync(copy.path(TEMPLATE), 1000, 1000);
    expect(await check(copy)).toMatchObject({ status: 0, stdout: first.stdout });
    expect([entriesIn(home), stored()]).toEqual([entries, before]);
  });

  it("reuses the analysis in a copy whose config changed, and names the copy's files", async () => {
    const [copy, analyses] = [fleet.copy(), entriesIn(join(home, "chatgate/analysis"))];
    copy.edit("chatgate.yaml", "version: 1", "version: 1 # moved");
    expect(await check(copy)).toMatchObject({ status: 0, stdout: first.stdout });
    expect(first.stdout).toContain(TEMPLATE);
    expect(entriesIn(join(home, "chatgate/analysis"))).toEqual(analyses);
  });

  it("loads no library that a fleet of folders does not need, even with an empty cache", async () => {
    const env = { XDG_CACHE_HOME: scratchFolder(), NODE_DEBUG: "module" };
    const { stderr } = await chatgate(["check"], { cwd: fleet.folder, env });
    const loaded = [...stderr.matchAll(/ load ".*node_modules.((?:@[\w-]+.)?[\w-]+)/g)].map(([, name]) => name);
    expect(new Set(loaded)).toEqual(new Set(["tokenizers"]));
  });

  const CASE = '{"messages": [{"role": "user", "content": "Hi"}]}';
  it.each([
    [
      "the config",
      (space) => space.edit("chatgate.yaml", "    source:", "    expect: { system: rejected }\n    source:"),
    ],
    ["a new case", (space) => space.write({ "chatgate/cases/hi.json": CASE })],
    ["a golden", (space) => space.edit("chatgate/helpdesk/plain.prompt.txt", "user", "usex")],
    ["a lost golden", (space) => rmSync(space.path("chatgate/helpdesk/plain.case.json"))],
    ["a stray golden", (space) => space.write({ "chatgate/helpdesk/stray.case.json": "{}" })],
    ["an orphaned lock", (space) => space.write({ "chatgate/gone/lock.json": "{}" })],
    ["a new model file", (space) => space.write({ "models/helpdesk/added_tokens.json": "{}" })],
    ["a new named template", (space) => space.write({ "models/helpdesk/additional_chat_templates/rag.jinja": "x" })],
  ])("notices %s", async (_, change) => {
    const copy = fleet.copy();
    expect((await check(copy)).status).toBe(0);
    change(copy);
    const result = await check(copy);
    expect([result.status, rulesOf(result).length > 0]).toEqual([1, true]);
  });

  it("notices an edit to a session", async () => {
    const copy = fleet.copy();
    copy.write({ "log.jsonl": `${CASE}\n` });
    copy.edit("chatgate.yaml", "    source:", "    sessions: [log.jsonl]\n    source:");
    expect((await check(copy)).status).toBe(0);
    copy.edit("log.jsonl", "messages", "massages");
    expect((await check(copy)).status).toBe(2);
  });

  it("does not take an absolute path along in a move", async () => {
    const [space, moved] = [fleet.copy(), join(scratchFolder(), "moved")];
    space.edit("chatgate.yaml", "models/helpdesk", space.path("models/helpdesk"));
    expect((await check(space)).status).toBe(0);
    renameSync(space.folder, moved);
    expect(await check(workspace(moved))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("does not exist"),
    });
  });
});
