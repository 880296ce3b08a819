// Bodies that only llama-server treats in a way of its own.
const USER = { role: "user", content: "Hi" };
const assistant = (content, more) => ({ role: "assistant", content, ...more });
const text = (words) => ({ type: "text", text: words });
const of = (...messages) => ({ messages });
const hi = (more) => ({ messages: [USER], ...more });
const continuing = (field, last) => ({
  ...of(USER, last),
  continue_final_message: field,
  add_generation_prompt: false,
});

function offering(property, more, root) {
  const parameters = { type: "object", properties: { p: property }, required: ["p"], ...root };
  return hi({ tools: [{ type: "function", function: { name: "f", description: "Does f", parameters } }], ...more });
}

const LOOSE = { type: "string", description: "Any", pattern: "a" };
const REASONED = assistant("So", { reasoning_content: "Hm" });
const VALUES = '{"p":null,"n":1234567.5,"l":[{"z":true},1.0,"é"]}';
const CALL = { id: "call00001", type: "function", function: { name: "f", arguments: VALUES } };

/** Asked of every corpus template, beside the agent requests. It shows the reasoning markers that the server found. */
export const REASONED_PREFILL = of(USER, REASONED);

export const TOOL_USE = {
  "a reasoned call with values of every type": {
    ...offering({ type: "array", description: "Any", items: { type: "number" } }),
    ...of(USER, assistant(null, { reasoning_content: "Hm", tool_calls: [CALL] }), {
      role: "tool",
      tool_call_id: "call00001",
      content: '{"a":1.0}',
    }),
  },
  "a pattern with no anchors": offering(LOOSE),
};

export const PREFILLS = {
  "only an assistant": of(assistant("So")),
  "an empty prefill": of(USER, assistant("")),
  "a prefill in parts": of(USER, assistant([text(""), text("a"), text(""), text("b")])),
  "a prefill of reasoning": of(USER, assistant("", { reasoning_content: "Hm" })),
  "a final call": of(USER, assistant("", { tool_calls: [CALL] })),
  "two final assistants": of(USER, assistant("a"), assistant("b")),
  "a prefill with thinking off": { ...of(USER, assistant("So")), chat_template_kwargs: { enable_thinking: false } },
  "reasoning continued": continuing("reasoning_content", REASONED),
  "content continued": continuing("content", assistant("", { reasoning_content: "Hm" })),
  "a user continued": continuing(true, USER),
  "an earlier answer and no generation prompt": { ...of(USER, REASONED, USER), add_generation_prompt: false },
};

export const SCHEMAS = {
  "true as a schema": offering(true),
  "a schema with no type": offering({ description: "Any" }),
  "an unknown type": offering({ type: "str" }),
  "an unknown type with an enum": offering({ type: "float", enum: [1] }),
  "a loose pattern in a list": offering({ type: "array", items: LOOSE }),
  "a loose pattern in an alternative": offering({ anyOf: [LOOSE, { type: "null" }] }),
  "a loose pattern for other keys": offering({ type: "object", additionalProperties: LOOSE }),
  "a loose pattern behind a reference": offering({ $ref: "#/$defs/a" }, {}, { $defs: { a: LOOSE } }),
  "a loose pattern that nothing refers to": offering({ type: "string" }, {}, { $defs: { a: LOOSE } }),
  "a loose pattern in allOf": offering({ allOf: [{ properties: { q: LOOSE } }] }),
  "a loose pattern and a required call": offering(LOOSE, { tool_choice: "required" }),
  "a loose pattern and no call": offering(LOOSE, { tool_choice: "none" }),
  "a loose pattern for the reply": hi({ response_format: { type: "json_schema", json_schema: { schema: LOOSE } } }),
  "a reference to nothing": offering({ $ref: "#/$defs/a" }),
  "a schema that holds itself": offering(
    { $ref: "#/$defs/a" },
    {},
    { $defs: { a: { properties: { n: { $ref: "#/$defs/a" } } } } },
  ),
};

export const OPTIONS = {
  "a grammar with tools": offering({ type: "string" }, { grammar: 'root ::= "a"' }),
  "a grammar with a schema": hi({ json_schema: {}, grammar: 'root ::= "a"' }),
  "an unknown response format": hi({ response_format: { type: "xml" } }),
  "an unknown reasoning format": hi({ reasoning_format: "xml" }),
  "documents as a variable": hi({ chat_template_kwargs: { documents: [{ text: "a" }], add_generation_prompt: false } }),
  "top_logprobs alone": hi({ top_logprobs: 2 }),
  "the thinking switch as a string": hi({ chat_template_kwargs: { enable_thinking: "true" } }),
};
