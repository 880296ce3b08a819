import { asking, assistant, say, system, user } from "../../src/conversation/builders.ts";
import { TOOL } from "../../src/conversation/samples.ts";
import { ChatgateError, RequestError } from "../../src/chat/errors.ts";
import { loadModel, render } from "../../src/index.ts";
import { describe, expect, it } from "vitest";
import { chatgate } from "../support/cli.js";
import { agentBody, inParts, NARROW, withTemplate } from "./models.js";

const SERVERS = ["llama-server", "vllm", "sglang"];
const { model: narrow } = withTemplate(NARROW);

async function rendered(source, requests, options) {
  const [remarks, renderings] = [[], []];
  for await (const each of render(source, requests, { ...options, remark: (text) => remarks.push(text) }))
    renderings.push(each);
  return { remarks, renderings };
}

describe.each(SERVERS)("behind %s", (server) => {
  it("every character is traced to the body's own field, or to the server", async () => {
    const { renderings } = await rendered(`${narrow}/chat_template.jinja`, [agentBody()], { server, explain: true });
    const [{ pieces, lost }] = renderings;
    const fieldOf = (text) => pieces.find((piece) => piece.text === text)?.field;
    expect(["Read", "it", "a.txt"].map(fieldOf)).toEqual([
      "messages[0].content[0].text",
      "messages[0].content[1].text",
      "messages[1].tool_calls[0].function.arguments.path",
    ]);
    expect(pieces[pieces.findIndex(({ text }) => text === "it") - 1].field).toBe("the server");
    expect(lost).toBeUndefined();
  });

  it("a refusal names the field", async () => {
    const model = await loadModel(narrow, { as: server });
    const body = asking(user("Hi"), assistant("Yes?"), say("tool", { temperature: 20 }));
    expect(() => model.render(body)).toThrow(RequestError);
    expect(() => model.render(body)).toThrow(`${server} refuses the request: messages[2].content `);
  });

  it("ids are those of the server's prompt", async () => {
    const [served, direct] = await Promise.all([loadModel(narrow, { server }), loadModel(narrow)]);
    expect(await served.encode({ messages: [user("Hi")] })).toEqual(await direct.encode(asking(user("Hi"))));
  });
});

it("vllm takes no template from a request's variables", async () => {
  const model = await loadModel(narrow, { server: "vllm" });
  const body = { messages: [user("Hi")], chat_template_kwargs: { chat_template: "Hello" } };
  expect(() => model.render(body)).toThrow("vllm refuses the request: chat_template_kwargs.chat_template needs");
});

describe("a model that the server uses no template for", () => {
  it.each([
    ["vllm", "Harmony", { "config.json": '{"model_type": "gpt_oss"}' }],
    ["vllm", "mistral-common", { "tekken.json": "{}", "consolidated.safetensors": "" }],
    ["vllm", "code of its own", { "config.json": '{"architectures": ["DeepseekV32ForCausalLM"]}' }],
    ["sglang", "code of its own", { "config.json": '{"architectures": ["DeepseekV4ForCausalLM"]}' }],
  ])("has no prompt on %s with %s", async (server, builder, files) => {
    const { model } = withTemplate(NARROW, files);
    await expect(loadModel(model, { server })).rejects.toThrow(new RegExp(`${builder}.*cannot know`));
  });

  it("is not taken for one when it has only transformers' weights", async () => {
    const { model } = withTemplate(NARROW, { "tekken.json": "{}", "model.safetensors": "" });
    expect((await loadModel(model, { server: "vllm" })).render(agentBody())).toContain("Read\nit");
  });

  it("is doubted aloud where no config.json says which model it is", async () => {
    const doubts = async (source) =>
      (await rendered(source, [agentBody()], { server: "vllm" })).remarks.join().includes("vllm ignores the template");
    const { model } = withTemplate(`<|channel|>${NARROW}`);
    const known = withTemplate(`<|channel|>${NARROW}`, { "config.json": '{"model_type": "llama"}' }).model;
    expect(await Promise.all([`${model}/chat_template.jinja`, model, known].map(doubts))).toEqual([true, true, false]);
    expect((await loadModel(model, { server: "vllm" })).caveats.join()).toContain("vllm ignores the template");
  });
});

// No SGLang runs without a GPU, so these are the facts of its source, and the output says so.
describe("sglang", () => {
  const prompt = async (body, source = narrow) => (await loadModel(source, { server: "sglang" })).render(body);

  it("is marked as untested", async () => {
    const { remarks } = await rendered(narrow, [agentBody()], { server: "sglang" });
    expect(remarks).toEqual([expect.stringContaining("sglang is untested")]);
  });

  it("joins parts with a space, and always opens a turn", async () => {
    const body = { messages: [inParts("a", "b")], add_generation_prompt: false };
    expect(await prompt(body)).toBe("<|im_start|>user\na b<|im_end|>\n<|im_start|>assistant\n");
  });

  it("makes a final reply the user's, unless it is to be continued", async () => {
    const messages = [user("Hi"), assistant("Well")];
    expect(await prompt({ messages })).toMatch(/user\nWell<\|im_end\|>\n<\|im_start\|>assistant\n$/);
    expect(await prompt({ messages, continue_final_message: true })).toMatch(
      /Hi<\|im_end\|>\n<\|im_start\|>assistant\nWell$/,
    );
  });

  it("offers only the tools that may be chosen, and unwraps them for a template that fails on them", async () => {
    const { model } = withTemplate("{% for tool in tools or [] %}{{ tool.name.upper() }};{% endfor %}");
    const body = { messages: [user("Hi")], tools: ["a", "b"].map((name) => ({ ...TOOL, function: { name } })) };
    const choices = ["auto", "none", { type: "function", function: { name: "b" } }];
    expect(await Promise.all(choices.map((tool_choice) => prompt({ ...body, tool_choice }, model)))).toEqual([
      "A;B;",
      "",
      "B;",
    ]);
  });

  it("refuses arguments that are no JSON object", async () => {
    await expect(prompt(agentBody("[1]"))).rejects.toThrow("messages[1].tool_calls[0].function.arguments must be");
  });
});

describe("the option", () => {
  it.each([{ server: "ollama" }, { server: "vllm", as: "sglang" }])("refuses %j", async (options) => {
    await expect(loadModel(narrow, options)).rejects.toThrow(ChatgateError);
  });
});

describe("render", () => {
  const { model: forgetful } = withTemplate(
    NARROW.replace("in messages", "in messages if m.role != 'system'").replace(
      "m.tool_calls or []",
      "(m.tool_calls or [])[:1]",
    ),
  );

  it("names what is lost on stderr, hints at --as once, and keeps its output and exit code", async () => {
    const body = { model: "m", ...asking(user("Hi"), system("Be brief")) };
    const input = `${JSON.stringify(body)}\n`.repeat(2);
    const { status, stdout, stderr } = await chatgate(["render", forgetful, "-", "--format", "json"], { input });
    expect(status).toBe(0);
    expect(stdout).toBe(
      `${JSON.stringify({ text: "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n" })}\n`.repeat(2),
    );
    expect(stderr).toContain("standard input:2: messages[1].content never reaches the prompt");
    expect(stderr.match(/--as/g)).toHaveLength(1);
  });

  it("names a second call, and arguments that the server drops", async () => {
    const twice = agentBody();
    twice.messages[1].tool_calls.push(twice.messages[1].tool_calls[0]);
    const { renderings, remarks } = await rendered(forgetful, [twice, agentBody('{"path": ')], { server: "vllm" });
    expect(renderings.map(({ lost }) => lost)).toEqual([
      ["messages[1].tool_calls[1]"],
      ["messages[1].tool_calls[0].function.arguments"],
    ]);
    expect(remarks).toEqual([]);
  });
});
