import { checkTokenPath } from "../../src/checks/token-path/check.ts";
import { Endpoint } from "../../src/engines/http.ts";
import { readServer } from "../../src/engines/servers/llama-server.ts";
import { loadModel } from "../../src/index.ts";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { bareModel } from "../support/bare-model.js";
import { corpusText } from "../support/corpus.js";
import { startLlamaServer } from "../support/llama-server.js";
import { lacks } from "../support/references.js";
import { called, modelFolder, prompt, referenceGoldens, runOn, subjectOf, TEMPLATE, user } from "./model.js";
import { listen, sglangRoutes, vllmRoutes } from "./stand-ins.js";

const KEY = "sk-0123456789abcdef";

async function started(starting) {
  const { url, stop } = await starting;
  onTestFinished(stop);
  return url;
}

afterEach(() => vi.unstubAllEnvs());

describe("a request", () => {
  it("is tried again while the server is busy", async () => {
    const replies = [503, 429, 200].map((status) => [status, { status }]).values();
    const url = await started(listen(() => replies.next().value));
    expect(await new Endpoint({ name: "x", url }).get("/")).toEqual({ body: { status: 200 } });
  });

  it("is given up after three attempts", async () => {
    let attempts = 0;
    const url = await started(listen(() => [503, { attempt: ++attempts }]));
    await expect(new Endpoint({ name: "x", url }).get("/")).rejects.toThrow(/in 3 attempts \(status 503\)/);
    expect(attempts).toBe(3);
  });

  it("times out", async () => {
    const url = await started(listen(() => undefined));
    await expect(new Endpoint({ name: "x", url, timeoutSeconds: 0.05 }).get("/")).rejects.toThrow(/timed out/);
  });

  it("sends the key, and hides it wherever the server repeats it", async () => {
    vi.stubEnv("SERVER_KEY", KEY);
    const echo = (path, _, { headers }) => [path === "/bad" ? 400 : 200, { message: headers.authorization }];
    const endpoint = new Endpoint({ name: "x", url: await started(listen(echo)), keyVariable: "SERVER_KEY" });
    expect(await endpoint.get("/")).toEqual({ body: { message: "Bearer [key]" } });
    expect(await endpoint.get("/bad")).toEqual({ error: "Bearer [key]", status: 400 });
  });

  it("is not sent when the key's variable is unset", async () => {
    const url = await started(listen(() => [200, {}]));
    expect(() => new Endpoint({ name: "x", url, keyVariable: "UNSET_KEY" })).toThrow(/UNSET_KEY, which is not set/);
  });

  it("fails on a server that answers everything with nothing", async () => {
    const url = await started(listen(() => [200, {}]));
    const subject = subjectOf(bareModel("a"), { plain: prompt(user("Hi")) });
    for (const type of ["llama-server", "vllm", "sglang", "ollama"]) {
      await expect(runOn({ type, url, model: "m" }, subject)).rejects.toThrow(/answered with no/);
    }
  });
});

describe.skipIf(lacks("corpus", "python", "baselinePython", "llamaServer"))("a token path", () => {
  const parts = prompt(user(["One", "Two"].map((text) => ({ type: "text", text }))));

  async function onLlamaServer(template, requests, options = {}) {
    const folder = modelFolder(template);
    const url = await started(
      startLlamaServer({ template, tokenizer: folder, pre: "gpt-2", addBos: true, ...options }),
    );
    // The server keeps the time zone that it started in.
    vi.unstubAllEnvs();
    const subject = subjectOf(await loadModel(folder), requests);
    return { folder, subject, run: await runOn({ type: "llama-server", url }, subject) };
  }

  it("names each rewrite that explains a difference, and none that does not", async () => {
    const requests = {
      float: called('{"kg": 1.0}'),
      huge: called('{"kg": 1234567.5}'),
      parts,
      both: prompt({ role: "developer", content: "Be brief." }, ...parts.messages),
    };
    const { folder, subject, run } = await onLlamaServer(TEMPLATE, requests);
    const { findings } = await checkTokenPath(subject, run, referenceGoldens(folder, requests));
    expect(findings.map(({ where, rule, cause }) => [where, rule, cause])).toEqual([
      ["float", "token-mismatch", "llama-server writes floats to six digits (1.0 becomes 1)"],
      ["huge", "token-mismatch", "llama-server does not give the recorded prompt"],
      ["parts", "engine-accepts", 'llama-server joins text parts with "\\n"'],
      ["both", "engine-accepts", 'llama-server joins text parts with "\\n", and turns the developer role into system'],
    ]);
    expect(findings[0].place.line).toBe(6);
  });

  it("names the prefill that llama-server writes itself", async () => {
    const template = corpusText("templates", "hub--SmolLM3-3B.jinja");
    const requests = {
      open: { messages: [user("Hi"), { role: "assistant", content: "Well" }], continue_final_message: true },
    };
    const { subject, run } = await onLlamaServer(template, requests, { addBos: false });
    const { findings } = await checkTokenPath(subject, run, new Map([["open", { ids: [] }]]));
    expect(findings[0].cause).toBe("llama-server writes a prefill itself, after the generation prompt");
  });

  it("proves sglang's own way of joining parts from ids alone", async () => {
    const subject = subjectOf(await loadModel(modelFolder()), { parts });
    const run = await runOn({ type: "sglang", url: await started(listen(sglangRoutes(subject.model))) }, subject);
    const results = new Map([["parts", { status: "rendered", ids: run.results.get("parts").ids }]]);
    const { findings } = await checkTokenPath(subject, { ...run, results }, new Map([["parts", { error: "no" }]]));
    expect(findings[0].cause).toBe('sglang joins text parts with " "');
  });

  it("asks vllm's chat route, and says so where that is switched off", async () => {
    const subject = subjectOf(await loadModel(modelFolder()), { plain: prompt(user("Hi")) });
    const routes = vllmRoutes(subject.model);
    const outcomeOf = async (chat) => {
      const url = await started(
        listen((path, body) => (path.endsWith("/render") ? chat(path, body) : routes(path, body))),
      );
      const goldens = new Map([["plain", { ids: await subject.model.encode(prompt(user("Hi"))) }]]);
      return checkTokenPath(subject, await runOn({ type: "vllm", url }, subject), goldens);
    };
    expect(await outcomeOf((path, body) => routes(path, { ...body, ...prompt(user("Other")) }))).toMatchObject({
      findings: [{ rule: "token-mismatch", since: 2 }],
      skipped: [],
    });
    expect(await outcomeOf(() => [403, {}])).toMatchObject({
      findings: [],
      skipped: [{ reason: expect.stringContaining("--enable-scale-out") }],
    });
  });

  it("skips what the server cannot be asked", async () => {
    const requests = {
      closed: { messages: [user("Hi"), { role: "assistant", content: "Yes?" }] },
      documents: { ...prompt(user("Hi")), documents: [{ text: "a" }] },
      image: prompt(user([{ type: "image" }])),
    };
    const { subject, run } = await onLlamaServer(TEMPLATE, requests, { prefillAssistant: true });
    const goldens = new Map(Object.keys(requests).map((name) => [name, { ids: [1] }]));
    expect(await checkTokenPath(subject, run, goldens)).toMatchObject({
      findings: [],
      skipped: [/--no-prefill-assistant/, /documents/, /media/].map((reason) => ({
        reason: expect.stringMatching(reason),
      })),
    });
  });

  it("moves the server's clock, in another zone, to the case's, and leaves a message's date alone", async () => {
    vi.stubEnv("TZ", "Pacific/Kiritimati");
    const today = new Date().toISOString().slice(0, 10);
    const template = TEMPLATE.replace("\n", "Today is {{ strftime_now('%Y-%m-%d %H:%M') }}.\n{{ date_string }}\n");
    const { subject, run } = await onLlamaServer(template, { same: prompt(user(today)), other: called('{"kg": 1.0}') });
    for (const { text, ids } of run.results.values()) {
      expect(text).toContain("Today is 2026-03-05 14:07.\n05 Mar 2026");
      expect(ids).toEqual((await subject.model.tokenizer.tokenize(text)).map(({ id }) => id));
    }
    expect(run.results.get("same").text).toContain(`user\n${today}`);
  });

  it("reads the served template, with the right key only", async () => {
    const url = await started(startLlamaServer({ template: TEMPLATE, apiKey: KEY }));
    await expect(readServer({ name: "x", url })).rejects.toThrow(/wants an API key/);
    vi.stubEnv("SERVER_KEY", KEY);
    expect((await readServer({ name: "x", url, keyVariable: "SERVER_KEY" })).templates).toEqual({ default: TEMPLATE });
  });
});
