import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { chatgate } from "../support/cli.js";
import { exampleModels, greenFleet, workspace } from "../support/fleet.js";
import { scratchFolder } from "../support/scratch.js";

const BOM = "\uFEFF";
const crlf = (text) => text.replaceAll("\n", "\r\n");
const messages = [{ role: "user", content: "Où?\nHere" }];
const line = JSON.stringify({ messages });
const yaml = "messages:\n  - role: user\n    content: |-\n      Où?\n      Here\n";
const PROMPT = "<|turn|>user\nOù?\nHere<|end|>\n";

describe("request files", () => {
  async function rendered(name, content) {
    const space = exampleModels();
    space.write({ [name]: content });
    return space.run("render", "models/helpdesk", name, "--format", "json");
  }

  test.each([
    ["pretty.json", BOM + crlf(JSON.stringify({ messages }, undefined, 2)), 1],
    ["list.json", JSON.stringify(messages), 1],
    ["logged.json", JSON.stringify({ model: "m", stream: true, temperature: 0.7, tools: null, messages }), 1],
    ["batch.jsonl", JSON.stringify({ custom_id: "1", method: "POST", body: { messages } }), 1],
    ["windows.jsonl", BOM + crlf(`\n${line}\n \n${line}\n\n`), 2],
    ["cr.jsonl", `${line}\r\r${line}\r`, 2],
    ["cr.yaml", yaml.replaceAll("\n", "\r"), 1],
    ["stray-cr.jsonl", `${line.replace(":", ":\r")}\r\r\n${line}\n`, 2],
    ["lines.json", `${line}\n${line}`, 2],
    ["pretty.jsonl", JSON.stringify({ messages }, undefined, 2), 1],
    ["windows.yaml", BOM + crlf(`---\n${yaml}---\n${yaml}`), 2],
  ])("%s is read", async (name, content, count) => {
    const { status, stdout } = await rendered(name, content);
    expect([status, stdout]).toEqual([0, `${JSON.stringify({ text: PROMPT })}\n`.repeat(count)]);
  });

  test.each([
    ["utf16.json", Buffer.from(BOM + line, "utf16le"), /save it as UTF-8/],
    ["latin1.json", Buffer.from(line, "latin1"), /save it as UTF-8/],
    ["empty.json", "\n", /is empty/],
    ["message.json", JSON.stringify(messages[0]), /one message, not a request/],
    ["comma.json", '{\n"messages": [],\n}', /line [23]/],
    ["cut.jsonl", `${line}\n${line.slice(0, 20)}`, /cut.jsonl:2/],
    ["colon.yaml", "messages:\n  - content: Note: this\n", /in quotes/],
    ["deep.json", "[".repeat(50_000), /limit/],
  ])("%s is refused, by its cause", async (name, content, cause) => {
    expect(await rendered(name, content)).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
  });
});

describe("a fleet", () => {
  let green;
  beforeAll(async () => {
    green = await greenFleet("helpdesk", "terse");
    green.write({
      "chatgate/cases/note.yaml": yaml,
      "chatgate/cases/windows.json": JSON.stringify([{ role: "user", content: "a\r\nb\rc" }]),
    });
    await green.succeed("record", "--reason", "Cases");
  });

  test("is green after a checkout with autocrlf, in another locale, zone and folder", async () => {
    const origin = green.copy();
    const clone = join(scratchFolder(), "my fleet (копия)");
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
        cwd: origin.folder,
        stdio: "pipe",
      });
    git("init");
    git("add", ".");
    git("commit", "--message", "Fleet");
    git("clone", "--config", "core.autocrlf=true", ".", clone);
    expect(workspace(clone).read("models/terse/tokenizer_config.json")).toContain("\r\n");
    const { status, stdout } = await chatgate(["check"], {
      cwd: clone,
      env: { LC_ALL: "tr_TR.UTF-8", TZ: "Asia/Almaty" },
    });
    expect(status, stdout).toBe(0);
  });

  test("is green with CRLF in every file, the locks too", async () => {
    const space = green.copy();
    const files = Object.entries(space.snapshot()).map(([name, text]) => [name, text.replaceAll(/\r?\n/g, "\r\n")]);
    space.write(Object.fromEntries(files));
    space.write({ "chatgate.yaml": BOM + space.read("chatgate.yaml").replaceAll("models/", "models\\") });
    expect(await space.check()).toMatchObject({ status: 0 });
  });

  test("is green with a config whose lines end in CR", async () => {
    const space = green.copy();
    space.write({ "chatgate.yaml": space.read("chatgate.yaml").replaceAll("\n", "\r") });
    expect(await space.check()).toMatchObject({ status: 0 });
  });

  test("takes no setting from after a CR inside a comment", async () => {
    const space = green.copy();
    space.write({ "chatgate.yaml": `# note\rwarn: [golden]\n${space.read("chatgate.yaml")}` });
    expect(await space.check()).toMatchObject({ status: 0 });
  });

  test("is written alike in any folder", async () => {
    const other = await greenFleet("terse");
    expect(other.snapshot("chatgate/terse")).toEqual((await greenFleet("terse")).snapshot("chatgate/terse"));
  });

  test.each([
    ["typo.json", { messages, add_generation_promt: true }, /Did you mean "add_generation_prompt"/],
    ["loose.json", { messages, ends_with: "x" }, /belongs under "expect"/],
    ["config.json", { messages, variables: { enable_thinking: false } }, /under "chat_template_kwargs"/],
    ["refused.json", { messages, expect: { refusal: true, contains: "x" } }, /has no prompt/],
    ["case.json.txt", { messages }, /not a case file/],
    ["helpdsk/a.json", { messages }, /Did you mean "helpdesk"/],
    ["Note.json", { messages }, /both the case/],
  ])("refuses the case file %s, which would not do what it says", async (name, content, cause) => {
    const space = green.copy();
    space.write({ [`chatgate/cases/${name}`]: JSON.stringify(content) });
    expect(await space.run("check")).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
  });
});
