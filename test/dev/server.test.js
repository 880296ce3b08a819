import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { afterEach, describe, expect, test } from "vitest";
import { merge } from "../../src/gate/dev/merge.ts";
import { dev } from "../../src/index.ts";
import { COMMAND } from "../support/cli.js";
import { exampleModels, TEMPLATE, workspace } from "../support/fleet.js";

const SIMPLE = "{% for m in messages %}\n[{{ m.role }}]{{ m.content }}\n{% endfor %}\n";
const HELLO = '[{"role": "user", "content": "Hello"}]';
const textOf = ({ prompt }) => prompt.pieces.map(({ text }) => text).join("");

const running = [];
afterEach(() => Promise.all(running.splice(0).map((server) => server.close())));

async function serve(source, options) {
  const server = await dev(source, options);
  running.push(server);
  const url = new URL(server.url);
  const send = async (name, question, { path = url.pathname, ...headers } = {}) => {
    const method = question ? "POST" : "GET";
    const sent = request(url, { method, path: path + name, headers: { origin: url.origin, ...headers } });
    const [response] = await once(sent.end(JSON.stringify(question)), "response");
    return { status: response.statusCode, headers: response.headers, body: (await response.toArray()).join("") };
  };
  const call = async (name, question = {}) => {
    const { status, body } = await send(name, question);
    if (status !== 200) throw new Error(body);
    const answer = JSON.parse(body);
    return answer.json ? JSON.parse(answer.json) : answer;
  };
  return { url, send, call };
}

async function serveFile(name, content, options) {
  const space = workspace();
  space.write({ [name]: content });
  return { space, ...(await serve(space.path(name), options)) };
}

describe("the server of `dev`", () => {
  test("answers only its own page", async () => {
    const { space, url, send } = await serveFile("a.jinja", SIMPLE);
    expect(url.hostname).toBe("127.0.0.1");
    expect((await send("")).headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
    const wrong = [
      { path: "/" },
      { path: "/guess/" },
      { host: `other.invalid:${url.port}` },
      { origin: "http://other.invalid" },
      { origin: "null" },
    ];
    for (const headers of wrong) {
      expect((await send("", undefined, headers)).status).toBe(403);
      expect((await send("save", { text: "x", base: SIMPLE }, headers)).status).toBe(403);
    }
    expect((await send("../package.json")).status).toBe(404);
    expect((await send("save", { text: 1 })).status).toBe(400);
    expect(space.read("a.jinja")).toBe(SIMPLE);
  });

  test("writes only on save, keeps line ends, and never replaces a newer file", async () => {
    const stored = SIMPLE.replaceAll("\n", "\r\n");
    const { space, call } = await serveFile("a.jinja", stored);
    await call("preview", { text: `A${SIMPLE}`, conversation: HELLO });
    expect(space.snapshot()).toEqual({ "a.jinja": stored });
    expect(await call("save", { text: `A${SIMPLE}`, base: SIMPLE })).toEqual({ saved: true });
    expect(space.read("a.jinja")).toBe(`A${stored}`);
    space.write({ "a.jinja": "newer" });
    expect(await call("save", { text: `B${SIMPLE}`, base: `A${SIMPLE}` })).toEqual({ saved: false });
    expect(await call("stored")).toEqual({ text: "newer" });
  });

  test("changes one template of a tokenizer config, and no other byte", async () => {
    const config = (text) =>
      `{ "x":  1.0,\n"chat_template": [{"name": "default", "template": "a"}, {"name": "tool_use", "template": ${text}}]}`;
    const { space, call } = await serveFile("tokenizer_config.json", config('"b"'), { edit: "tool_use" });
    await call("save", { text: 'c\n"', base: "b" });
    expect(space.read("tokenizer_config.json")).toBe(config('"c\\n\\""'));
    await expect(dev(space.path("tokenizer_config.json"), { edit: "tool-use" })).rejects.toThrow('mean "tool_use"');
  });

  test("does not write into the Hub's cache, where a file is named by its hash", async () => {
    const space = workspace();
    space.write({ "models--a--b/blobs/1f": SIMPLE });
    symlinkSync(space.path("models--a--b/blobs/1f"), space.path("a.jinja"));
    const { call } = await serve(space.path("a.jinja"));
    await expect(call("save", { text: "x", base: SIMPLE })).rejects.toThrow("download the template instead");
    expect(space.read("models--a--b/blobs/1f")).toBe(SIMPLE);
  });

  test("offers only the repairs of the template in the editor", async () => {
    const faulty = "{% for m in messages %}\n    {{ '<|' + m.role + '|>' + m.content + '<|end|>' }}{% endfor %}";
    const chat_template = ["default", "tool_use"].map((name) => ({ name, template: `{# ${name} #}${faulty}` }));
    const { call } = await serveFile("tokenizer_config.json", JSON.stringify({ chat_template }), { for: "agent" });
    const { made } = await call("repairs", { text: chat_template[0].template });
    expect(made.length).toBeGreaterThan(0);
    expect(made.filter(({ diff }) => diff.includes("tool_use"))).toEqual([]);
  });

  test("counts every conversation that an edit changes, and sends a few", async () => {
    const { call } = await serveFile("a.jinja", SIMPLE);
    const { report, differing, prompts } = await call("changes", { text: `A${SIMPLE}` });
    expect(differing).toBeGreaterThan(26);
    expect(report.text.map(({ total, differences }) => [total, differences.length])).toEqual([[differing, 3]]);
    expect(prompts.map((each) => each.new[0].text)).toEqual(["A", "A", "A"]);
  });

  test.each([
    ["a list", HELLO],
    ["YAML", "messages:\n  - { role: user, content: Hello }"],
    ["JSON Lines", `{"messages": ${HELLO}}\r\n{"messages": [{"role": "user", "content": "Other"}]}\r\n`],
    ["ShareGPT", '\uFEFF{"conversations": [{"from": "human", "value": "Hello"}]}'],
    ["an array of rows", `[\n  {"messages": ${HELLO}},\n  {"messages": []}\n]`],
    ["Responses", '{"model": "m", "input": "Hello"}'],
  ])("reads a conversation pasted as %s", async (_, conversation) => {
    const { call } = await serveFile("a.jinja", SIMPLE);
    expect(textOf(await call("preview", { text: SIMPLE, conversation }))).toBe("[user]Hello\n");
  });

  test("finds a pasted conversation by its path, and still reads the cases", async () => {
    const { call } = await serveFile("a.jinja", SIMPLE, { path: "run.steps" });
    for (const conversation of [`{"run": {"steps": ${HELLO}}}`, `{"messages": ${HELLO}}`])
      expect(textOf(await call("preview", { text: SIMPLE, conversation }))).toBe("[user]Hello\n");
  });

  test("says when YAML cuts a pasted text short", async () => {
    const { call } = await serveFile("a.jinja", SIMPLE);
    const { remark } = await call("preview", { text: SIMPLE, conversation: "- { role: user, content: Hi, you }" });
    expect(remark).toContain('YAML ends the text "Hi" at the comma');
  });

  test("names the cause of a bad template or conversation", async () => {
    const { call } = await serveFile("a.jinja", SIMPLE);
    expect((await call("preview", { text: "a\n{{ b +", conversation: HELLO })).failure.line).toBe(2);
    expect((await call("preview", { text: SIMPLE, conversation: "{'a': 1}" })).failure.message).toMatch(/invalid JSON/);
  });

  test("honours the server and the purpose", async () => {
    const text = `${SIMPLE}{{ add_generation_prompt }}`;
    const rulesOf = async ({ call }) =>
      (await call("findings", { text })).findings.filter(({ status }) => status === "blocking").map((each) => each.for);
    const [plain, served] = [
      await serveFile("a.jinja", text),
      await serveFile("a.jinja", text, { as: "vllm", for: "agent" }),
    ];
    expect(textOf(await plain.call("preview", { text, conversation: HELLO }))).toMatch(/False$/);
    expect(textOf(await served.call("preview", { text, conversation: HELLO }))).toMatch(/True$/);
    expect(await rulesOf(plain)).not.toContain("agent");
    expect(await rulesOf(served)).toContain("agent");
  });

  test("saves a conversation as a case of the fleet's model, once", async () => {
    const space = exampleModels();
    space.write({ "chatgate.yaml": "version: 1\nmodels:\n  helpdesk:\n    source: models/helpdesk\n" });
    const config = space.path("chatgate.yaml");
    const { call } = await serve("helpdesk", { config });
    const conversation = '{"conversations": [{"from": "human", "value": "Hello"}]}';
    await call("saveCase", { name: "hello", conversation });
    expect(JSON.parse(space.read("chatgate/cases/helpdesk/hello.json"))).toEqual({ messages: JSON.parse(HELLO) });
    await expect(call("saveCase", { name: "Hello", conversation })).rejects.toThrow("already a case");
    await expect(call("saveCase", { name: "../out", conversation })).rejects.toThrow("cannot be a name");
    expect(existsSync(space.path("chatgate/cases/out.json"))).toBe(false);
    const again = await serve(space.path("models/helpdesk"), { config });
    const { cases, text } = await again.call("open");
    expect(cases.filter(({ isOwn }) => isOwn).map(({ name }) => name)).toEqual(["hello"]);
    expect(text).toBe(space.read(TEMPLATE));
  });
});

test("`scan --watch` scans again after an edit", async () => {
  const space = workspace();
  space.write({ "a.jinja": SIMPLE });
  const child = spawn(process.execPath, [COMMAND, "scan", "a.jinja", "--watch"], { cwd: space.folder });
  running.push({ close: () => child.kill() });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const until = async (pattern) => {
    for (let line = await lines.next(); !line.done; line = await lines.next())
      if (pattern.test(line.value)) return true;
    return false;
  };
  expect(await until(/a\.jinja/)).toBe(true);
  space.write({ "a.jinja": "{% for" });
  expect(await until(/does not parse/)).toBe(true);
});

test.each([
  ["x\ny\na\nb\nc\nd\n", "a\nb\nc\nD\n", "x\ny\na\nb\nc\nD\n"],
  ["b\nc\nd\n", "a\nb\nc\nx\nd\n", "b\nc\nx\nd\n"],
  ["a\nB\nc\nd\n", "a\nb!\nc\nd\n", undefined],
])("two edits of a file are merged only where they lie apart: %j and %j", (ours, theirs, both) => {
  expect(merge("a\nb\nc\nd\n", ours, theirs)).toBe(both);
});
