// One conversation, written as each API and trainer documents it, must give one prompt.
import { readShape } from "../../src/conversation/shapes/shapes.ts";
import { functionOf } from "../../src/conversation/messages.ts";
import { describe, expect, test } from "vitest";

const parameters = { type: "object", properties: { city: { type: "string" } } };
const flat = { name: "weather", description: "Looks it up.", parameters };
const tools = [{ type: "function", function: flat }];
const values = { city: "Oslo" };
const text = JSON.stringify;
const say = (role, content, more) => ({ role, content, ...more });
const [system, question, answer] = [say("system", "Be brief."), say("user", "Weather?"), say("assistant", "Cold.")];
const call = { id: "c1", type: "function", function: { name: "weather", arguments: values } };
const messages = [
  system,
  question,
  say("assistant", "", { tool_calls: [call] }),
  say("tool", "3 °C", { tool_call_id: "c1" }),
  answer,
];

const anthropic = {
  system: [{ type: "text", text: "Be brief." }],
  tools: [{ name: "weather", description: "Looks it up.", input_schema: parameters }],
  messages: [
    question,
    say("assistant", [{ type: "tool_use", id: "c1", name: "weather", input: values }]),
    say("user", [{ type: "tool_result", tool_use_id: "c1", content: [{ type: "text", text: "3 °C" }] }]),
    say("assistant", [{ type: "text", text: "Cold." }]),
  ],
};
const responses = {
  instructions: "Be brief.",
  tools: [{ type: "function", ...flat }],
  input: [
    say("user", [{ type: "input_text", text: "Weather?" }]),
    { type: "function_call", id: "fc", call_id: "c1", name: "weather", arguments: text(values) },
    { type: "function_call_output", call_id: "c1", output: "3 °C" },
    { type: "message", ...say("assistant", [{ type: "output_text", text: "Cold." }]) },
  ],
};
const span = {
  "gen_ai.system_instructions": text([{ type: "text", content: "Be brief." }]),
  "gen_ai.tool.definitions": text([{ type: "function", ...flat }]),
  "gen_ai.input.messages": text([
    { role: "user", parts: [{ type: "text", content: "Weather?" }] },
    { role: "assistant", parts: [{ type: "tool_call", id: "c1", name: "weather", arguments: values }] },
    { role: "tool", parts: [{ type: "tool_call_response", id: "c1", response: "3 °C" }] },
    { role: "assistant", parts: [{ type: "text", content: "Cold." }] },
  ]),
};
const attributes = Object.entries(span).map(([key, stringValue]) => ({ key, value: { stringValue } }));
const turns = (pairs, make) => pairs.map(([first, second]) => make(first, second));
const callText = text({ name: "weather", arguments: values });

const ROWS = {
  "a batch": { custom_id: "1", url: "/v1/chat/completions", body: { messages, tools } },
  "a body as text": { request: text({ messages, tools }) },
  "columns as text": { messages: messages.map((each) => text(each)), tools: text(tools) },
  Anthropic: anthropic,
  "Anthropic's batch": { custom_id: "1", params: anthropic },
  Responses: responses,
  LiteLLM: { call_type: "acompletion", messages, model_parameters: { tools }, response: {} },
  OpenTelemetry: { name: "chat", attributes: span },
  OTLP: { resourceSpans: [{ scopeSpans: [{ spans: [{ attributes: [] }, { attributes }] }] }] },
  "legacy functions": {
    functions: [flat],
    messages: [
      system,
      question,
      say("assistant", null, { function_call: { name: "weather", arguments: text(values) } }),
      say("function", "3 °C", { name: "weather" }),
      answer,
    ],
  },
  ShareGPT: {
    system: "Be brief.",
    tools: text([flat]),
    conversations: turns(
      [
        ["human", "Weather?"],
        ["function_call", callText],
        ["observation", "3 °C"],
        ["gpt", "Cold."],
      ],
      (from, value) => ({ from, value }),
    ),
  },
  "LLaMA-Factory": {
    tools: text(tools),
    messages: messages.map(({ role, content, tool_calls: calls }) =>
      say(role, [calls ? { type: "tool_call", value: callText } : { type: "text", value: content }]),
    ),
  },
  "TRL's completion": { prompt: messages.slice(0, 2), completion: messages.slice(2), tools },
};

/** Without the ids and names that some shapes lack. */
const gist = (request) => ({
  tools: request.tools,
  said: request.messages.map(({ role, content, tool_calls: calls = [] }) => [role, content, calls.map(functionOf)]),
});

test.each(Object.entries(ROWS))("%s", (_, row) => {
  const { requests } = readShape(row);
  expect(requests.map(gist)).toEqual([gist({ messages, tools })]);
  expect(requests[0].messages[3].tool_call_id).toBe(requests[0].messages[2].tool_calls[0].id);
});

test("an OpenAI row is not touched", () => {
  const odd = [
    say("human", [{ type: "text", text: "a" }]),
    say("assistant", null, {
      function_call: null,
      tool_calls: [{ ...call, function: { name: "f", arguments: "{}" } }],
    }),
  ];
  expect(readShape({ messages: odd, tools: [flat] }).requests).toEqual([{ messages: odd, tools: [flat] }]);
});

test("a server is sent arguments as text", () => {
  expect(readShape(anthropic, { served: true }).requests[0].messages[2].tool_calls[0].function.arguments).toBe(
    text(values),
  );
});

test("Alpaca's input follows its instruction", () => {
  const [request] = readShape({ instruction: "Add.", input: "1 2", output: "3", history: [["Hi", "Ho"]] }).requests;
  expect(request.messages.map(({ content }) => content)).toEqual(["Hi", "Ho", "Add.\n1 2", "3"]);
});

test.each([
  {
    prompt: "Weather?",
    messages: [question, answer],
    chosen: [question, answer],
    rejected: [question, say("assistant", "No.")],
  },
  { prompt: [question], chosen: [answer], rejected: [say("assistant", "No.")] },
  { prompt: "Weather?", chosen: [question, answer], rejected: [question, say("assistant", "No.")] },
  { chosen: [question, answer], rejected: [question, say("assistant", "No.")] },
  { input: { messages: [question] }, preferred_output: [answer], non_preferred_output: [say("assistant", "No.")] },
  {
    conversations: [{ from: "human", value: "Weather?" }],
    chosen: { from: "gpt", value: "Cold." },
    rejected: { from: "gpt", value: "No." },
  },
])("a preference has two sides: %#", (row) => {
  expect(readShape(row).requests.map((each) => each.messages)).toEqual([
    [question, answer],
    [question, say("assistant", "No.")],
  ]);
});

test("a path leads through JSON text", () => {
  expect(readShape({ a: text({ history: messages, tools }) }, { path: "a.history" }).requests.map(gist)).toEqual([
    gist({ messages, tools }),
  ]);
});

const block = (words) => [{ type: "text", text: words }];
const said = (row, options) =>
  readShape(row, options).requests[0].messages.map(({ role, content }) => `${role}: ${content}`);

test.each([
  ["a response column", { prompt: "Weather?", response: "Cold." }],
  ["a conversation as text", { conversation: text([question, answer]) }],
  ["an older emitter's span", { attributes: { "gen_ai.prompt": text([question, answer]) } }],
  ["Anthropic's plain batch", { custom_id: "1", params: { messages: [say("user", block("Weather?")), answer] } }],
  ["an envelope with an id", { conversation: "c1", request: { input: [question, answer] } }],
  [
    "an OTLP event",
    {
      resourceLogs: [
        {
          scopeLogs: [
            {
              logRecords: [
                { attributes: [{ key: "gen_ai.input.messages", value: { stringValue: text([question, answer]) } }] },
              ],
            },
          ],
        },
      ],
    },
  ],
])("%s", (_, row) => expect(said(row)).toEqual(["user: Weather?", "assistant: Cold."]));

test("no column is dropped or doubled", () => {
  expect(said({ instruction: "Add.", context: "1 2", response: "3" })).toEqual(["user: Add.\n1 2", "assistant: 3"]);
  expect(said({ system: "Be brief.", messages: [system, question] })).toEqual(["system: Be brief.", "user: Weather?"]);
  const whole = [question, answer];
  expect(said({ prompt: [system, question], chosen: whole, rejected: whole })[0]).toBe("system: Be brief.");
});

test("calls in turns of their own are answered in order", () => {
  const conversations = ["function_call", "function_call", "observation", "observation"].map((from) => ({
    from,
    value: callText,
  }));
  const [first, second, ...results] = readShape({ conversations }).requests[0].messages;
  expect(results.map((result) => result.tool_call_id)).toEqual([first.tool_calls[0].id, second.tool_calls[0].id]);
});

test("what is assumed is said", () => {
  expect(readShape({ prompt: "a", completion: "b" }).assumed).toContain("raw text");
  expect(readShape({ prompt: [question], completion: [answer] }).assumed).toBeUndefined();
  expect(readShape({ messages }, { path: "history" }).assumed).toContain("nothing at --path history");
  for (const row of [{ instruction: "a", response: "b" }, { messages }, { prompt: [question], completion: [answer] }]) {
    for (const column of ["system_prompt", "System", "SYSTEM"])
      expect(readShape({ ...row, [column]: "Rules" }).assumed).toContain(`"${column}" is not read`);
    expect(readShape({ ...row, system: "Rules" }).assumed).toBeUndefined();
    expect(readShape({ ...row, system: "Rules" }).requests[0].messages[0]).toEqual({
      role: "system",
      content: "Rules",
    });
  }
});

describe("what cannot be read names its cause", () => {
  test.each([
    [{ ...responses, previous_response_id: "r" }, "stays on the server"],
    [{ call_type: "completion", messages: [say("user", "redacted-by-litellm")] }, "LiteLLM hid"],
    [{ custom_id: "1", url: "/v1/embeddings", body: { input: "a" } }, "not for a chat endpoint"],
    [{ "gen_ai.input.messages": span["gen_ai.input.messages"].slice(0, 50) }, "cut short"],
    [{ chosen: "Human: a", rejected: "Human: b" }, "no prompt"],
    [{ text: "a" }, "--path"],
    [{ run: { history: messages } }, "--path run.history"],
    [{ model: "m", input: "a", encoding_format: "float" }, "embeddings"],
    [{ url: "/v1/embeddings", body: { input: "a" } }, "not for a chat endpoint"],
    [{ model: "m", prompt: "a", max_tokens: 5 }, "raw text"],
    [{ prompt: "a", completions: ["b"], labels: [true] }, "raw text"],
    [{ instruction: "a", output: "b", history: "c" }, "pairs"],
    [{ instruction: "a", output: 4 }, "text or messages"],
  ])("%#", (row, cause) => expect(() => readShape(row)).toThrow(cause));
});
