import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { diffLive } from "../../src/gate/live/live.ts";
import { chatgate } from "../support/cli.js";
import { startLlamaServer } from "../support/llama-server.js";
import { lacks } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { freePort } from "../support/servers.js";

/** `answer` turns a request's body into a choice, or into a status to refuse with. */
async function fakeServer(answer, models = ["only"]) {
  const received = [];
  const server = createServer(async (request, response) => {
    if (request.method === "GET") return response.end(JSON.stringify({ data: models.map((id) => ({ id })) }));
    received.push(await json(request));
    const choice = answer(received.at(-1));
    if (typeof choice === "number") return response.writeHead(choice).end('{"error": "no"}');
    return response.end(JSON.stringify({ choices: [choice] }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, received };
}

const says = (content, more = {}, finish = "stop") => ({ message: { content, ...more }, finish_reason: finish });
const calls = (args) =>
  says(
    null,
    { tool_calls: [{ id: String(Math.random()), function: { name: "track_order", arguments: args } }] },
    "tool_calls",
  );
const differing = ({ cases }) => [...new Set(cases.flatMap(({ differences }) => differences.map(({ name }) => name)))];

async function compare(before, after) {
  const servers = [await fakeServer(() => before), await fakeServer(() => after)];
  return diffLive(servers[0].url, servers[1].url);
}

describe("the canary", () => {
  test.each([
    ["reply", says(" \n")],
    ["finish reason", says("Soon.", {}, "length")],
    ["separate reasoning", says("Soon.", { reasoning_content: "Hm." })],
    ["control tokens in the text", says("Soon.<|im_end|>")],
    ["control tokens in the text", says("Soon.<start_of_turn>")],
    ["control tokens in the text", says("Soon.[/INST]")],
    ["reasoning in the text", says("Hm.</think>Soon.")],
    ["tool calls in the text", says('{"name": "track_order", "arguments": {"order": ')],
    ["tool calls in the text", says('[track_order(order="A17")]')],
    ...[
      '<function=track_order>{"order": "A17"}</function>',
      '<invoke name="track_order"><parameter name="order">A17',
      "<toolcall>\ntrack_order",
      '<TOOLCALL>[{"arguments": {}',
      '{"arguments": {"order": "A17"}, "name": "track_order"}',
      "{'name': 'find', 'arguments': {}}",
      '```json\n{"tool": "track_order", "input": "A17"}',
      '{"track_order": {"order": "A17"}}',
      'Let me look. track_order(order="A17")',
      'functions.track_order:0{"order": "A17"}',
      "commentary to=functions.track_order json",
      'track_order\n```json\n{"order": "A17"}',
      "Action: track_order\nAction Input: A17",
      '<track_order order="A17"/>',
    ].map((text) => ["tool calls in the text", says(text)]),
  ])("finds a difference in: %s (%j)", async (fact, choice) => {
    const report = await compare(says("Soon."), choice);
    expect([report.ok, differing(report)]).toEqual([false, [fact]]);
  });

  test("a tool's name in prose is no call", async () => {
    const prose = 'I can use `track_order` (the tracker), or "track_order": see track_order(). {"name": "Ann"}';
    expect((await compare(says("Soon."), says(prose))).ok).toBe(true);
  });

  test("other wording, markup and a fault on both sides are shown and pass", async () => {
    const report = await compare(says("Soon.<|end|>"), says("In <b>two</b> days [OK].<|end|>"));
    expect(report.ok).toBe(true);
    expect(report.cases[0]).toMatchObject({ sameText: false, sharedFaults: ['control tokens in the text: "<|end|>"'] });
  });

  test("calls are compared as a caller parses them", async () => {
    expect((await compare(calls('{"a": 1, "b": 2}'), calls('{"b":2,"a":1}'))).ok).toBe(true);
    for (const args of ['{"a": "1", "b": 2}', '{"a": 1']) {
      expect(differing(await compare(calls('{"a": 1, "b": 2}'), calls(args)))).toEqual(["tool calls"]);
    }
  });

  test("sends standard requests at temperature 0, and lists the cases that it does not send", async () => {
    const { url, received } = await fakeServer(() => says("Soon."));
    const { skipped, cases } = await diffLive(url, `${url}/v1`, { maxTokens: 7 });
    expect(received).toHaveLength(2 * cases.length);
    expect(received[0]).toEqual({
      messages: [{ role: "user", content: "Where is my order?" }],
      model: "only",
      temperature: 0,
      max_tokens: 7,
    });
    const sent = received.flatMap(({ messages }) => messages).flatMap((message) => message.tool_calls ?? []);
    expect(sent.map((call) => call.function.arguments)).toContain('{"kilograms":1.0}');
    expect(skipped.join("\n")).toMatch(/prefill[^]*image, audio, video/);
  });

  test("comparing nothing is no pass", async () => {
    await expect(compare(400, 400)).rejects.toThrow("both servers refused every case");
    await expect(compare(says("Soon."), {})).rejects.toThrow("did not answer with a chat completion");
    const { url } = await fakeServer(() => says("Soon."), ["a", "b"]);
    await expect(diffLive({ url, model: "a" }, url)).rejects.toThrow(
      "lists a, b; name the one to ask with --new-model",
    );
    const down = `http://127.0.0.1:${await freePort()}`;
    const { status, stderr } = await chatgate(["diff", "--live", url, down, "--old-model", "a"], {
      cwd: scratchFolder(),
    });
    expect([status, stderr]).toEqual([2, expect.stringContaining(`the new server at ${down} did not answer`)]);
  });
});

describe.skipIf(lacks("corpus", "python", "llamaServer"))("the canary on real llama-servers", () => {
  const CHATML = `{% for m in messages %}<|im_start|>{{ m.role + '\\n' + (m.content or '') }}<|im_end|>{% endfor %}<|im_start|>assistant\n`;
  const KEY = "a-key-for-the-test";
  const servers = {};
  // The model has no weights, so a grammar decides what it says.
  const always = (text) => ["--grammar", `root ::= "${text}"`];

  beforeAll(async () => {
    servers.talks = await startLlamaServer({ template: CHATML, flags: always("Soon.") });
    servers.silent = await startLlamaServer({ template: CHATML, flags: always(""), apiKey: KEY });
    servers.leaks = await startLlamaServer({ template: CHATML, flags: [...always("Soon.<|im_start|>"), "--special"] });
  });
  afterAll(() => Promise.all(Object.values(servers).map(({ stop }) => stop())));

  const run = (name, ...flags) =>
    chatgate(["diff", "--live", servers.talks.url, servers[name].url, "--max-tokens", "20", ...flags], {
      cwd: scratchFolder(),
      env: { KEY },
    });

  test("a server agrees with itself", async () => {
    const { status, stdout } = await run("talks", "--format", "json");
    expect(status).toBe(0);
    expect(JSON.parse(stdout).cases[0].replies.new).toMatchObject({ content: "Soon.", finishReason: "stop" });
  });

  test("one that stops at once fails, and its key stays out of the report", async () => {
    const { status, stdout } = await run("silent", "--new-key-env", "KEY");
    expect(status).toBe(1);
    expect(stdout).toMatch(/reply: given → empty[^]*Soon\. +│ \[finish: stop\]/);
    expect(stdout).not.toContain(KEY);
    expect((await run("silent")).stderr).toContain("--new-key-env");
  });

  test("one that prints control tokens fails", async () => {
    const { status, stdout } = await run("leaks");
    expect([status, stdout]).toEqual([
      1,
      expect.stringContaining('control tokens in the text: none → "<|im_end|>", "<|im_start|>"'),
    ]);
  });
});
