// The package as others get it: outside the checkout, on the oldest and the newest Node.
import { execFile } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { lacks, references, root } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";

const PROGRAM = `import { ChatTemplate, check, loadModel, parseJson, type Report } from "chatgate";
const request = parseJson('{"messages": [{"role": "user", "content": 1.0}]}');
const text: string = new ChatTemplate("{{ messages[0].content }}").render(request, { now: new Date() });
const ids: number[] = await (await loadModel("models/helpdesk")).encode({ messages: [{ role: "user", content: "" }] });
const report: Report = await check();
// @ts-expect-error The types are real ones, not \`any\`.
report.passed;
console.log(text, ids[0], report.ok);
`;

function shell(cwd, node) {
  const own = Object.entries(process.env).filter(
    ([name]) => !/^npm_(?:package|lifecycle|config_local_prefix)/.test(name),
  );
  const env = { ...Object.fromEntries(own), PATH: node + delimiter + process.env.PATH };
  return async (program, ...args) => (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

describe.skipIf(lacks("oldestNode", "newestNode"))("the installed package", () => {
  const sources = {};
  let clone;

  // A repository of the working tree, so that the test needs no commit and never touches our own dist/.
  beforeAll(async () => {
    clone = scratchFolder();
    const listed = await shell(root, references.oldestNode)(
      "git",
      "ls-files",
      "-z",
      "--cached",
      "--others",
      "--exclude-standard",
    );
    for (const file of listed.split("\0").filter((name) => name && existsSync(join(root, name)))) {
      cpSync(join(root, file), join(clone, file));
    }
    const run = shell(clone, references.oldestNode);
    await run("git", "init");
    await run("git", "add", ".");
    await run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message", "Snapshot");
    sources.started = await run("npm", "start");
    sources.tarball = join(clone, (await run("npm", "pack", "--silent")).trim().split("\n").at(-1));
    sources.git = `git+file://${clone}`;
  });

  test("npm start gates the examples in a bare clone", () => {
    expect(sources.started).toContain("3 models pass");
  });

  test.each([
    ["tarball", "oldestNode", /^v20/],
    ["tarball", "newestNode", /^v26/],
    ["git", "oldestNode", /^v20/],
    ["git", "newestNode", /^v26/],
  ])("from a %s on the %s runs the gate, with typed imports", async (source, node, version) => {
    const folder = scratchFolder({ "package.json": '{ "type": "module" }', "program.ts": PROGRAM });
    cpSync(join(root, "examples"), folder, { recursive: true });
    const run = shell(folder, references[node]);
    expect(await run("node", "--version")).toMatch(version);
    await run("npm", "install", "--prefer-offline", sources[source]);

    const command = join(folder, "node_modules/.bin/chatgate");
    expect(await run(command, "check", "--html", "report.html", "--output", "sarif=out.sarif")).toContain(
      "3 models pass",
    );
    expect(await run(command, "diff", "terse", "models/terse")).toContain("No behaviour differs");
    await run(command, "manifest", "terse");
    await run(
      join(root, "node_modules/.bin/tsc"),
      "--strict",
      "--module",
      "nodenext",
      "--target",
      "es2022",
      "program.ts",
    );
    expect(await run("node", "program.js")).toBe("1.0 1 true\n");
  });
});
