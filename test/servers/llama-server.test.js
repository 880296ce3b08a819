import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { unlessRefused } from "../../src/chat/attempt.ts";
import { stringifyJson } from "../../src/chat/json.ts";
import { fieldName } from "../../src/conversation/paths.ts";
import { scan } from "../../src/gate/scan.ts";
import { bareFiles } from "../../src/model/bare.ts";
import { LoadedModel } from "../../src/model/loaded-model.ts";
import { LLAMA_SERVER } from "../../src/servers/llama-server/server.ts";
import { loadModel } from "../../src/servers/serve.ts";
import { ServedModel } from "../../src/servers/served-model.ts";
import { corpusRows, corpusTemplateNames, corpusText } from "../support/corpus.js";
import { startLlamaServer, tinyGguf } from "../support/llama-server.js";
import { lacks } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { OPTIONS, PREFILLS, REASONED_PREFILL, SCHEMAS, TOOL_USE } from "./llama-bodies.js";
import { CONTENT, FIELDS } from "./questions.js";

const served = (template) => new ServedModel(new LoadedModel(bareFiles(template)), LLAMA_SERVER);
const HI = { role: "user", content: "Hi" };
const EACH = (inner) => `{% for m in messages %}${inner}{% endfor %}`;
const TURNS = EACH("<{{ m.role }}>{{ m.content }}") + "{% if add_generation_prompt %}<assistant>{% endif %}";

async function post(url, body) {
  return (await fetch(url, { method: "POST", body: stringifyJson(body) })).json();
}

describe.skipIf(lacks("corpus", "python", "llamaServer"))("a real llama-server", { timeout: 120_000 }, () => {
  let gguf;
  beforeAll(() => void (gguf = tinyGguf()));

  function start(template) {
    const file = join(scratchFolder({ "t.jinja": template }), "t.jinja");
    return startLlamaServer({ gguf, prefillAssistant: true, flags: ["--chat-template-file", file] });
  }

  /** A refusal is `undefined` on both sides. */
  async function expectAgreement(template, bodies) {
    const model = served(template);
    const server = await start(template);
    try {
      for (const [name, body] of Object.entries(bodies)) {
        const before = new Date();
        const { prompt } = await post(`${server.url}/apply-template`, body);
        // The server reads its own clock, somewhere between these two.
        const now = unlessRefused(() => model.render(body, { now: before })) === prompt ? before : new Date();
        expect
          .soft(
            unlessRefused(() => model.render(body, { now })),
            name,
          )
          .toBe(prompt);
        expect
          .soft(
            unlessRefused(() => model.trace(body, { now }).text),
            name,
          )
          .toBe(prompt);
      }
    } finally {
      await server.stop();
    }
  }

  it.each(lacks("corpus") ? [] : corpusTemplateNames())("gives our prompts for the agent requests with %s", (name) => {
    const requests = Object.fromEntries(corpusRows("agent-requests.jsonl").map((body) => [body.id, body]));
    return expectAgreement(corpusText("templates", name), { ...requests, prefill: REASONED_PREFILL });
  });

  const VARIABLES =
    "[tools, documents, add_generation_prompt, enable_thinking, reasoning_effort, mood, date_string, datetime]";
  // The server's own trials have no date, and it would take the echo of one for a broken tool call.
  const echo = (messages) =>
    `{% set shown = ${messages} | tojson %}{% if date_string %}{{ shown }} {{ ${VARIABLES} | tojson }}{% endif %}`;
  const ECHO = echo("messages");
  const hasMessages = ([, { messages }]) => messages?.length !== 0;
  const ODD = Object.fromEntries(
    Object.entries({ ...CONTENT, ...FIELDS, ...OPTIONS, ...PREFILLS }).filter(hasMessages),
  );
  it.each([
    ["strings", ECHO],
    ["parts", EACH("{% for part in m.content %}{% endfor %}") + ECHO],
    ["strings or parts", "{% if messages[0].content[0] %}{% endif %}" + ECHO],
    ["no system role", echo("messages | rejectattr('role', 'eq', 'system') | list")],
    ["arguments as text", EACH("{{ m.content }}{% for c in m.tool_calls %}{{ c.function.arguments }}{% endfor %}")],
  ])("hands over and refuses what we do, for a template that takes %s", (_, template) =>
    expectAgreement(template, ODD),
  );

  it.each([
    "Qwen-Qwen3-0.6B",
    "GLM-4.6",
    "meta-llama-Llama-3.1-8B-Instruct",
    "openai-gpt-oss-120b",
    "LFM2-8B-A1B",
    "google-gemma-4-31B-it-interleaved",
  ])("writes prefills and refuses schemas as we do with %s", (name) =>
    expectAgreement(corpusText("templates", `lcpp--${name}.jinja`), { ...PREFILLS, ...SCHEMAS, ...TOOL_USE }),
  );

  it("drops a template's first character before a tag, as we do", () =>
    expectAgreement(`\n${TURNS}`, { hi: { messages: [HI] } }));

  it.each([
    ["fails on its trial", `{{ messages[0].content.splitlines() }}`, /trial of a system message/],
    ["has syntax that it lacks", `{{ 4 // 2 }}${TURNS}`, /cannot parse "\/\/"/],
    [
      "writes a call as broken JSON",
      EACH(
        `{{ m.content }}{% for c in m.tool_calls %}{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | string }} }{% endfor %}`,
      ),
      /looks like JSON/,
    ],
  ])("does not start with a template that %s, and we say so", async (_, template, reason) => {
    await expect(start(template).then(({ stop }) => stop())).rejects.toThrow("did not start");
    expect(() => served(template).render({ messages: [HI] })).toThrow(reason);
  });

  it.each([
    [true, "{{ bos_token }}", []],
    [true, "", []],
    [true, "{{ bos_token }}{{ bos_token }}", ["bos-doubled"]],
    [false, "{{ bos_token }}", []],
  ])("gives our ids with add_bos_token %s and a template that starts with '%s'", async (addBos, opening, rules) => {
    const server = await startLlamaServer({
      template: opening + TURNS,
      addBos,
      pre: "llama-bpe",
      prefillAssistant: true,
    });
    try {
      const { prompt } = await post(`${server.url}/apply-template`, { messages: [HI] });
      const { tokens } = await post(`${server.url}/tokenize`, { content: prompt, add_special: true });
      const model = await loadModel(server.gguf, { server: "llama-server" });
      expect(model.render({ messages: [HI] })).toBe(prompt);
      expect(await model.encode({ messages: [HI] })).toEqual(tokens);
    } finally {
      await server.stop();
    }
    const { models } = await scan([server.gguf], { server: "llama-server" });
    expect(models[0].findings.map(({ rule }) => rule).filter((rule) => rule.startsWith("bos-"))).toEqual(rules);
  });
});

describe("behind llama-server", () => {
  const called = (values) => ({
    role: "assistant",
    tool_calls: [{ type: "function", function: { name: "f", arguments: values } }],
  });
  const WITH_CALLS = EACH("{{ m.content }}{% for c in m.tool_calls %}{{ c.function.arguments | tojson }}{% endfor %}");

  it.each([
    ["messages[0].content", { messages: [{ role: "tool", content: {} }] }],
    ["messages[0].name", { messages: [{ ...HI, name: null }] }],
    ["messages[1].tool_calls[0].function.arguments", { messages: [HI, called(""), HI] }],
    ["tools[0].type", { messages: [HI], tools: [{ name: "f" }] }],
    ["tool_choice", { messages: [HI], tool_choice: "any" }],
  ])("a refusal names %s", (path, body) => {
    expect(() => served(WITH_CALLS).render(body)).toThrow(`llama-server refuses the request: ${path} `);
  });

  it("a trace leads from folded messages, joined parts and a prefill back to the body", () => {
    const parts = ["b", "c"].map((text) => ({ type: "text", text }));
    const messages = [
      { role: "system", content: "a" },
      { role: "user", content: parts },
      { role: "assistant", content: "d" },
    ];
    const { text, spans } = served(EACH("{% if m.role != 'system' %}{{ m.content | trim }}{% endif %}")).trace({
      messages,
    });
    expect(
      spans
        .map(({ start, end, origin }) => [text.slice(start, end), fieldName(origin.path)])
        .filter(([piece]) => piece !== "\n"),
    ).toEqual([
      ["a", "messages[0].content"],
      ["b", "messages[1].content[0].text"],
      ["c", "messages[1].content[1].text"],
      ["d", "messages[2].content"],
    ]);
  });
});
