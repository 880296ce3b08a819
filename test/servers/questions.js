// Bodies and templates that show what a server does before it renders. scripts/observe-vllm.js records the answers.
const ECHO = `{{ messages | tojson }}
{{ [tools, documents, add_generation_prompt] | tojson }}
{{ [reasoning_effort | default('-'), enable_thinking | default('-'), thinking | default('-'), mood | default('-')] | tojson }}
{{ [tool_choice | default('-'), bos_token] | tojson }} content`;
const LOOP = "{% for message in messages %}{% for part in message.content %}{% endfor %}{% endfor %}";

export const TEMPLATES = { string: ECHO, parts: LOOP + ECHO, developer: `{# 'developer' #}${ECHO}` };

const text = (words, more) => ({ type: "text", text: words, ...more });
const said = (role) => (content, more) => ({ role, content, ...more });
const [system, developer, user, assistant, tool] = ["system", "developer", "user", "assistant", "tool"].map(said);
const HI = user("Hi");
const of = (...messages) => ({ messages });
const hi = (more) => ({ messages: [HI], ...more });
const call = (args, more) => ({ id: "c1", type: "function", function: { name: "f", arguments: args }, ...more });
const called = (...calls) => of(HI, assistant(null, { tool_calls: calls }), tool("ok", { tool_call_id: "c1" }));
const answered = (content, more = { tool_call_id: "c1" }) =>
  of(HI, assistant("", { tool_calls: [call("{}")] }), tool(content, more));
const TOOL = { type: "function", function: { name: "f", description: "Does f", parameters: { type: "object" } } };
const offering = (definition, more) => hi({ tools: [{ type: "function", function: definition, ...more }] });
const choosing = (choice) => hi({ tools: [TOOL], tool_choice: choice });
const open = (content, more) => ({ messages: [HI, assistant(content)], continue_final_message: true, ...more });
const BILLING = "x-anthropic-billing-header: cch=1";

/** Asked of the templates `string` and `parts`. */
export const CONTENT = {
  plain: hi(),
  "empty content": of(user("")),
  "null user content": of(user(null)),
  "no user content": of({ role: "user" }),
  "null system content": of(system(null), HI),
  "no assistant content": of(HI, { role: "assistant" }, HI),
  "no parts": of(user([])),
  "two parts": of(user([text("a"), text("b")])),
  "an empty part": of(user([text("a"), text(""), text("b")])),
  "bare strings as parts": of(user(["a", "", "b"])),
  "a part with more keys": of(user([{ cache_control: { type: "ephemeral" }, ...text("a"), name: "n", other: 1 }])),
  "an assistant part with more keys": of(HI, assistant([text("a", { other: 1 })])),
  "other kinds of text": of(
    user([
      { type: "input_text", text: "a" },
      { type: "output_text", text: "b" },
    ]),
  ),
  "other kinds of text beside a part": of(user(["a", { type: "input_text", text: "b" }, text("c")])),
  "other kinds of text in an unknown role": of(said("ipython")(["a", { type: "output_text", text: "b" }])),
  "a refusal part": of(HI, assistant([{ type: "refusal", refusal: "No" }])),
  "a thinking part": of(HI, assistant([{ type: "thinking", thinking: "Hm", closed: true }, text("a")])),
  "a part with null text": of(user([text(null), text("a")])),
  "a part with no text": of(user([{ type: "text" }, text("a")])),
  "a part with no type": of(user([{ text: "a" }])),
  "an unknown part": of(user([{ type: "tool_use", id: "c1" }])),
  "an image as transformers has it": of(user([{ type: "image" }])),
  "a number as a part": of(user([1])),
  "a number as content": of(user(1)),
  "an object as content": of(user({ a: 1 })),
  "a result in parts": answered([text("a"), text(""), text("b")]),
  "a null result": answered(null),
  "an object as a result": answered({ a: 1 }),
  "a list of objects as a result": answered([{ a: 1 }]),
  "a tool reference": answered([text("a"), { type: "tool_reference", name: "f" }]),
  "a call": called(call('{"b": 1.0, "a": [true, null], "2": "\\u003c"}')),
  "a billing header": of(system([text(BILLING), text(`${BILLING}\nRule`)]), user(BILLING)),
  "a billing header in a string": of(system(`${BILLING}\nRule`), HI),
  developer: of(developer("Rule", { name: "d" }), HI),
  "developer and system": of(system([text("a"), text("b")], { name: "s" }), HI, developer("c"), system(""), HI),
  "late developer": of(HI, developer("Rule")),
  "two systems": of(system("a"), system("b"), HI),
  "final assistant": of(HI, assistant("Well")),
  prefill: open("Well ", { add_generation_prompt: false }),
  "prefill in parts": open([text("a"), text("b")], { add_generation_prompt: false }),
  "prefill of nothing": open(null, { add_generation_prompt: false }),
};

/** Asked of the template `string`. */
export const FIELDS = {
  "no messages": of(),
  "no role": of({ content: "a" }),
  "a number as a role": of({ role: 1, content: "a" }),
  "an unknown role": of(said("ipython")("a", { name: "n", tool_call_id: "c1" })),
  "an unknown role with null": of(said("ipython")(null)),
  "the function role": of(said("function")("a", { name: "f" })),
  "the function role with null": of(said("function")(null, { name: "f" })),
  "keys in another order": of({ name: "n", other: 1, content: "a", role: "user" }),
  "a null name": of(user("a", { name: null })),
  "a number as a name": of(user("a", { name: 1 })),
  task: of(user("a", { task: "t" })),
  "calls of a user": of(user("a", { tool_calls: [call("{}")], reasoning: "Hm" })),
  "a result with a name": answered("ok", { name: "f", tool_call_id: "c1" }),
  "a result with a null name": answered("ok", { name: null, tool_call_id: "c1" }),
  "a result with no id": answered("ok", {}),
  "a result with a null id": answered("ok", { tool_call_id: null }),
  "a result with a number as id": answered("ok", { tool_call_id: 1 }),
  reasoning: of(HI, assistant("a", { reasoning: "Hm", name: "n", tool_calls: [call("{}")] })),
  reasoning_content: of(HI, assistant("a", { reasoning_content: "Hm" })),
  "reasoning with null content": of(HI, assistant(null, { reasoning_content: "Hm", tool_calls: [call("{}")] })),
  "both reasoning fields": of(HI, assistant("a", { reasoning_content: "One", reasoning: "Two" })),
  "empty reasoning": of(HI, assistant("a", { reasoning_content: "" })),
  "null reasoning": of(HI, assistant("a", { reasoning_content: null, reasoning: null })),
  "a number as reasoning": of(HI, assistant("a", { reasoning: 1 })),
  thinking: of(HI, assistant("a", { thinking: "Hm" })),
  "an SDK's reply": of(
    HI,
    assistant("a", { refusal: null, annotations: [], audio: null, function_call: null, tool_calls: null }),
  ),
  "no calls": called(),
  "an object as calls": of(HI, assistant("a", { tool_calls: call("{}") })),
  "arguments as an object": called(call({ a: 1 })),
  "arguments as an object beside text": of(HI, assistant("a", { tool_calls: [call({ a: 1 })] })),
  "empty arguments": called(call("")),
  "null arguments": called(call(null)),
  "no arguments": called(call(undefined)),
  "broken arguments": called(call('{"a": ')),
  "arguments that are a list": called(call("[1]")),
  "arguments encoded twice": called(call('"{\\"a\\": 1}"')),
  "arguments with a raw newline": called(call('{"a": "b\nc"}')),
  "a call with no id": called(call("{}", { id: undefined })),
  "a call with no type": called(call("{}", { type: undefined })),
  "a call with no name": called({ id: "c1", type: "function", function: { arguments: "{}" } }),
  "a call with no wrapper": called({ id: "c1", name: "f", arguments: "{}" }),
  "a call in another order": called({
    index: 0,
    function: { other: 1, arguments: "{}", name: "f" },
    type: "function",
    id: "c1",
  }),
  "a call in another order beside reasoning": of(
    HI,
    assistant("a", {
      reasoning: "Hm",
      tool_calls: [{ index: 0, type: "function", function: { name: "f", arguments: "{}" }, id: "c1" }],
    }),
  ),
  "a custom call": called({ id: "c1", type: "custom", custom: { name: "f", input: "a" } }),
  tools: hi({ tools: [TOOL] }),
  "no tools": hi({ tools: [] }),
  "null tools": hi({ tools: null }),
  "a bare tool": offering({ name: "f" }),
  "a tool with more keys": offering({ strict: true, parameters: { b: 1, a: 2 }, returns: {}, name: "f" }, { other: 1 }),
  "a deferred tool": offering({ name: "f" }, { defer_loading: true }),
  "a deferred function": offering({ name: "f", defer_loading: false, strict: null }),
  "a tool with no type": hi({ tools: [{ function: TOOL.function }] }),
  "a tool of another type": offering(TOOL.function, { type: "web_search" }),
  "a tool with no wrapper": hi({ tools: [TOOL.function] }),
  "a tool with no name": offering({ description: "a" }),
  "a list as parameters": offering({ name: "f", parameters: [] }),
  "a number as a description": offering({ name: "f", description: 1 }),
  "choice none": choosing("none"),
  "choice null": choosing(null),
  "choice required": choosing("required"),
  "choice named": hi({
    tools: [{ ...TOOL, function: { name: "g" } }, TOOL],
    tool_choice: { type: "function", function: { name: "f" } },
  }),
  "choice of an unknown tool": choosing({ type: "function", function: { name: "g" } }),
  "choice any": choosing("any"),
  "choice auto with no tools": hi({ tool_choice: "auto" }),
  "choice none with no tools": hi({ tool_choice: "none" }),
  "effort none": hi({ reasoning_effort: "none" }),
  "effort high": hi({ reasoning_effort: "high" }),
  "effort unknown": hi({ reasoning_effort: "huge" }),
  "effort and variables": hi({
    reasoning_effort: "low",
    chat_template_kwargs: { enable_thinking: false, reasoning_effort: "high" },
  }),
  "effort and a null switch": hi({ reasoning_effort: "low", chat_template_kwargs: { enable_thinking: null } }),
  variables: hi({ chat_template_kwargs: { reasoning_effort: "huge", mood: "calm", bos_token: "B" } }),
  "unset variables": hi({ chat_template_kwargs: { mood: "auto", enable_thinking: null } }),
  "generation prompt as a variable": hi({ chat_template_kwargs: { add_generation_prompt: false } }),
  "tools as a variable": hi({ chat_template_kwargs: { tools: [TOOL.function] } }),
  "documents as a variable": hi({ chat_template_kwargs: { documents: [{ text: "b" }] } }),
  "a list as variables": hi({ chat_template_kwargs: [] }),
  "a variable at the top": hi({ enable_thinking: false, mood: "calm" }),
  documents: hi({ documents: [{ title: "a", text: "b" }] }),
  "a number in a document": hi({ documents: [{ id: 1, text: "b" }] }),
  "no generation prompt": hi({ add_generation_prompt: false }),
  "a null generation prompt": hi({ add_generation_prompt: null }),
  "prefill with the default generation prompt": open("Well"),
  "prefill with a generation prompt": open("Well", { add_generation_prompt: true }),
  "prefill of a field": open("Well", { add_generation_prompt: false, continue_final_message: "content" }),
};

/** Asked of the template `developer`. */
export const DEVELOPER = {
  kept: of(system("a"), developer("b"), HI),
  "with tools": of(developer("b", { tools: [TOOL] }), HI),
};

const each = (body, list = "messages") => `{% for m in ${list} %}${body}{% endfor %}`;
const over = (list) => `{% for part in ${list} %}{% endfor %}`;
const macro = (name) => `{% macro show(${name}) %}${over(name)}{% endmacro %}`;

/** Ways to loop over content, of which a server notices some. Each is put before the template `string`. */
export const LOOPS = {
  item: each(over("m['content']")),
  filtered: each(over("m.content | selectattr('type')"), "messages | list"),
  sliced: each(over("m.content[1:]"), "messages[1:]"),
  get: each(over("m.get('content')")),
  defaulted: each(over("m.content or []")),
  "first message": over("messages[0].content"),
  "named content": each(`{% set content = m.get('content') %}${over("content")}`),
  "named content, filtered": each(`{% set content = m.content %}${over("content | list")}`),
  "named otherwise": each(`{% set parts = m.content %}${over("parts")}`),
  "renamed twice": `{% set a = messages[0:] %}{% set b = a | list %}${each(over("m.content"), "b")}`,
  "chosen list": `{% set a = messages if true else [] %}${each(over("m.content"), "a")}`,
  namespace: `{% set ns = namespace(rest=messages) %}${each(over("m.content"), "ns.rest")}`,
  "namespace, set later": `{% set ns = namespace() %}{% set ns.rest = messages %}${each(over("m.content"), "ns.rest")}`,
  macro: macro("x") + each("{{ show(m.content) }}"),
  "macro by keyword": macro("x") + each("{{ show(x=m.content | list) }}"),
  "macro given something else": macro("content") + each("{{ show([]) }}"),
  "macro given the message": `{% macro show(x) %}${over("x.content")}{% endmacro %}${each("{{ show(m) }}")}`,
  "macro with the loop's name": `{% macro show(m) %}${over("m.content")}{% endmacro %}${each("{{ show(m) }}")}`,
  "unpacked messages": `{% if false %}{% for a, b in messages %}{% endfor %}{% endif %}${each(over("m.content"))}`,
  "unpacked parts": each("{% if false %}{% for a, b in m.content %}{% endfor %}{% endif %}"),
};

const asked = (name, bodies) =>
  Object.entries(bodies).map(([id, body]) => ({ id: `${id} (${name})`, template: TEMPLATES[name], body }));

export const QUESTIONS = [
  ...asked("string", { ...CONTENT, ...FIELDS }),
  ...asked("parts", CONTENT),
  ...asked("developer", DEVELOPER),
  ...Object.entries(LOOPS).map(([id, loop]) => ({ id: `loop: ${id}`, template: `${loop}{{ messages }}`, body: hi() })),
];
