import { chatml } from "../../src/checks/example.ts";
import { asking, user } from "../../src/conversation/builders.ts";
import { add, check, diff, guardHistory, loadModel, record, scan } from "../../src/index.ts";
import { describe, expect, it } from "vitest";
import { agentBody, HALF_PARTS, NARROW, withTemplate } from "./models.js";

const scanned = async (template, server) => (await scan(withTemplate(template).model, { server })).models[0];
const contracts = ({ findings }) => findings.filter(({ check: name }) => name === "contract");
const blocking = ({ models: [{ findings }] }) => findings.filter(({ status }) => status === "blocking");

describe("scan", () => {
  it.each(["llama-server", "vllm", "sglang"])(
    "drops the crashes that %s prevents, and so does the guard",
    async (server) => {
      const [direct, served] = [await scanned(NARROW), await scanned(NARROW, server)];
      const crashes = (report) => contracts(report).filter(({ rule }) => rule === "render-crash");
      expect(crashes(direct)).not.toEqual([]);
      expect(contracts(served).filter(({ causedBy, rule }) => causedBy === "server" && rule !== "field-lost")).toEqual(
        [],
      );
      expect(crashes(served)).toEqual([]);
      expect(served.server.name).toBe(server);

      const body = agentBody();
      expect(() => guardHistory(body, direct.profile, { system: "accept" })).toThrow(/would lose or refuse/);
      expect(guardHistory(body, served.profile, { system: "accept" })).toBe(body);
    },
  );

  it("finds the fault that vLLM adds, with a body that shows it", async () => {
    const { model } = withTemplate(HALF_PARTS);
    const [report] = (await scan(model, { server: "vllm" })).models;
    const finding = report.findings.find(({ rule }) => rule === "python-spelling");
    expect(finding.causedBy).toBe("server");
    expect(finding.message).toMatch(/vllm is the cause: it wraps string content in a text part$/);
    expect((await loadModel(model, { server: "vllm" })).render(finding.request)).toContain("[{'type': 'text'");
    expect(finding.repair).toContain("map(attribute='text')");
  });

  it("finds vLLM's wrapping where the template prints it as JSON", async () => {
    const template = HALF_PARTS.replace(
      "{{ m.content }}",
      "{{ m.content if m.content is string else m.content | tojson }}",
    );
    const report = await scanned(template, "vllm");
    expect(blocking({ models: [report] })).toMatchObject([{ rule: "field-escaped", causedBy: "server" }]);
  });

  it("blames the template for what it does on any server, and says nothing of causes with none", async () => {
    const template = NARROW.replace("in messages", "in messages if m.role != 'system'");
    const lost = async (server) =>
      contracts(await scanned(template, server)).find(({ message }) => message.startsWith("a system message"));
    expect(await lost("vllm")).toMatchObject({
      causedBy: "template",
      message: expect.stringContaining("the template is the cause"),
    });
    expect(await lost()).not.toHaveProperty("causedBy");
  });

  it("blames the template for a fault on a conversation that only the server gets through", async () => {
    const start = "{{ raise_exception('No system') if messages[0].role == 'system' }}";
    const { models } = await scan(withTemplate(chatml({ start })).model, { server: "llama-server", for: "agent" });
    const lost = contracts(models[0]).find(({ message }) => message.startsWith("a tool's definition"));
    expect(lost.causedBy).toBe("template");
  });

  it("finds reasoning that the template reads from a field that the server drops", async () => {
    const report = await scanned(NARROW.replace("{{ '' +", "{{ m.thinking }}{{ '' +"), "vllm");
    expect(contracts(report)).toContainEqual(
      expect.objectContaining({ rule: "field-lost", causedBy: "server", message: expect.stringMatching(/^reasoning/) }),
    );
  });

  it("cannot pass a model whose prompts it cannot know", async () => {
    const { model } = withTemplate(NARROW, { "config.json": '{"model_type": "gpt_oss"}' });
    expect(await scan(model, { server: "vllm" })).toMatchObject({
      ok: false,
      models: [{ error: expect.stringContaining("Harmony") }],
    });
  });
});

describe("a fleet", () => {
  it("records a user's case as a body, and blocks on another server until it is recorded", async () => {
    const space = withTemplate(NARROW);
    space.write({ "chatgate/cases/agent.json": JSON.stringify(agentBody()) });
    const { config } = space;
    await add("helpdesk", space.model, { config, as: "vllm" });
    expect(space.read("chatgate/helpdesk/agent.prompt.txt")).toMatch(/Read\nit.*\{"path": "a.txt"\}.*assistant\n$/s);
    expect(JSON.parse(space.read("chatgate/helpdesk/lock.json")).server).toBe("vllm");
    expect(blocking(await check({ config }))).toEqual([]);
    const moved = blocking(await check({ config, as: "sglang" })).filter(({ check: name }) => name !== "contract");
    expect(moved[0]).toMatchObject({ rule: "server-changed", repair: expect.stringContaining("`server: sglang`") });
    expect(moved.map(({ rule }) => rule)).toContain("text-mismatch");
    expect(new Set(moved.map(({ cause }) => cause))).toEqual(new Set([moved[0].message]));

    space.edit("chatgate.yaml", "    server: vllm\n", "");
    space.edit("chatgate.yaml", "version: 1\n", "version: 1\nserver: sglang\n");
    const update = await diff("lock:helpdesk", "helpdesk", { config });
    expect(update.text.map(({ cause }) => cause)).toEqual(["the servers differ"]);
    await record({ config, reason: "Moved to SGLang" });
    expect(space.read("chatgate/helpdesk/agent.prompt.txt")).toContain("Read it");
    expect(blocking(await check({ config }))).toEqual([]);
  });

  it("blocks on a case that the server refuses", async () => {
    const space = withTemplate(NARROW);
    space.write({ "chatgate/cases/mine.json": JSON.stringify({ ...asking(user("Hi")), tools: [] }) });
    const { report } = await add("helpdesk", space.model, { config: space.config, server: "vllm" });
    expect(blocking({ models: [report] })).toMatchObject([
      {
        rule: "case-refused",
        causedBy: "server",
        message: expect.stringMatching(/^vllm refuses the request: tools is empty/),
      },
    ]);
  });
});

describe("diff", () => {
  it("finds a difference that only the server makes", async () => {
    const before = NARROW.replace("'' + m.content", "m.content");
    const [old, next] = [before, `{# 'developer' #}${before}`].map((template) => withTemplate(template).model);
    expect((await diff(old, next)).ok).toBe(true);
    expect((await diff(old, next, { server: "vllm" })).ok).toBe(false);
  });
});
