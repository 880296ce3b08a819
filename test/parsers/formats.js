// Small templates and response templates for the formats that the corpus lacks.

/** A template that writes `calls`, a list of functions, and each reasoning as `thought` does. */
export const writing = (calls, thought = "") =>
  `{% for m in messages %}<|{{ m.role }}|>{% if m.reasoning_content %}${thought}{% endif %}{{ m.content }}{% if m.tool_calls %}{% set calls = m.tool_calls | map(attribute='function') | list %}${calls}{% endif %}<|end|>{% endfor %}{{ '<|assistant|>' if add_generation_prompt }}`;

const each = (call, separator = "") =>
  `{% for c in calls %}${call}{{ ${JSON.stringify(separator)} if not loop.last }}{% endfor %}`;
const members = (member, separator = "") =>
  `{% for k, v in c.arguments.items() %}${member}{{ '${separator}' if not loop.last }}{% endfor %}`;

const LIST = "{{ calls | tojson }}";
const BARE = "{{ v if v is string else v | tojson }}";
const PYTHON = `{{ c.name }}(${members("{{ k }}={{ '%r' % (v,) }}", ", ")})`;
const THINK = "<think>{{ m.reasoning_content }}</think>";

/** By the name of the vLLM parser that is made for each. */
export const FORMATS = {
  llama3_json: `<|start_header_id|>${writing(each("{{ {'name': c.name, 'parameters': c.arguments} | tojson }}", "; "))}`,
  mistral: writing(`[TOOL_CALLS]${LIST}`),
  pythonic: writing(`[${each(PYTHON, ", ")}]`),
  llama4_pythonic: writing(`<|python_start|>[${each(PYTHON, ", ")}]<|python_end|>`),
  olmo3: writing(`<function_calls>${each(PYTHON, "\n")}</function_calls>`),
  granite: `{# #}Here is my thought process: ${writing(`<|tool_call|>${LIST}`)}`,
  jamba: writing(`<tool_calls>${LIST}</tool_calls>`),
  xlam: writing(LIST),
  phi4_mini_json: writing(`functools${LIST}`),
  longcat: writing(each("<longcat_tool_call>\n{{ c | tojson }}\n</longcat_tool_call>")),
  internlm: writing("<|action_start|><|plugin|>\n{{ calls[0] | tojson }}<|action_end|>"),
  minimax_m2: writing(
    `<minimax:tool_call>${each(`<invoke name="{{ c.name }}">${members(`<parameter name="{{ k }}">${BARE}</parameter>`)}</invoke>`)}</minimax:tool_call>`,
    THINK,
  ),
  kimi_k2: writing(
    `<|tool_calls_section_begin|>${each("<|tool_call_begin|>functions.{{ c.name }}:{{ loop.index0 }}<|tool_call_argument_begin|>{{ c.arguments | tojson }}<|tool_call_end|>")}<|tool_calls_section_end|>`,
    THINK,
  ),
};

const CALL = { type: "function", function: { name: "{name}", arguments: "{content}" } };
const NAMED = { open_pattern: "<run (?P<name>\\w+)>", close: "</run>", repeats: true, transform: CALL };
const LOOSE_JSON = { name: "json", args: { allow_non_json: true } };
const MUSING = { open: "<muse>", close: ["</muse>", "<done>"] };

function described(calls, field, thinking = MUSING) {
  return {
    template: writing(calls, "<muse>{{ m.reasoning_content }}</muse>"),
    responseTemplate: {
      start_anchor: "<|assistant|>",
      fields: { thinking, tool_calls: field, content: { close: "<|end|>" } },
    },
  };
}

const run = (body) => each(`<run {{ c.name }}>${body}</run>`);
const RAW = "{{ '«' ~ v ~ '»' if v is string else v | tojson }}";

/** Formats that no named parser reads. Those whose names start with `wrong` are described wrongly. */
export const DESCRIBED = {
  json: described(each("<run>{{ c | tojson }}</run>"), {
    open: "<run>",
    close: "</run>",
    repeats: true,
    content: "json",
    transform: { type: "function", function: "{content}" },
  }),
  list: described(`<run>${LIST}</run>`, {
    open: "<run>",
    close: "</run>",
    content: "json",
    transform_each: true,
    transform: { type: "function", function: { name: "{name}", arguments: "{arguments}" } },
  }),
  tags: described(run(members(`<{{ k }}>${BARE}</{{ k }}>`)), {
    ...NAMED,
    content: "xml-inline",
    content_args: { tag_pattern: "<(?P<key>\\w+)>(?P<value>.*?)</(?P=key)>" },
  }),
  rawStrings: described(run(`{{ '{' }}${members(`{{ k }}:${RAW}`, ",")}}`), {
    ...NAMED,
    content: "json",
    content_args: { unquoted_keys: true, string_delims: [["«", "»"]] },
  }),
  lines: described(run(members("{{ k }}={{ v | tojson }}", ";")), {
    ...NAMED,
    content: "kv-lines",
    content_args: { line_sep: ";", kv_sep: "=", value_parser: LOOSE_JSON },
  }),
  wrongMarkers: described(
    run("{{ c.arguments | tojson }}"),
    { ...NAMED, open_pattern: "<go (?P<name>\\w+)>", content: "json" },
    { open: "<think>", close: "</think>" },
  ),
  wrongShape: described(run("{{ c.arguments | tojson }}"), { ...NAMED, content: "json", transform: CALL.function }),
};

const { responseTemplate: SOUND } = DESCRIBED.json;
const withFields = (fields) => ({ ...SOUND, fields: { ...SOUND.fields, ...fields } });

/** Response templates that a server may refuse to start with. */
export const DOUBTFUL = {
  sound: SOUND,
  role: { ...SOUND, version: 1, defaults: { role: "assistant" } },
  otherDefault: { ...SOUND, defaults: { content: "" } },
  laterVersion: { ...SOUND, version: 2 },
  noAnchor: { fields: SOUND.fields },
  unknownKey: { ...SOUND, note: "" },
  unknownField: withFields({ citations: { open: "<cite>" } }),
  twoWithoutOpener: withFields({ thinking: { close: "</muse>" } }),
  joinedThinking: withFields({ thinking: { ...MUSING, repeats: true, join: "\n" } }),
  unknownContent: withFields({ tool_calls: { ...NAMED, content: "yaml" } }),
  brokenPattern: withFields({ tool_calls: { ...NAMED, open_pattern: "(" } }),
  unusedGroup: withFields({ tool_calls: { open_pattern: NAMED.open_pattern } }),
  mixedPlaceholder: withFields({ tool_calls: { ...NAMED, transform: { function: { name: "f_{name}" } } } }),
  joinedOnce: withFields({ tool_calls: { ...NAMED, repeats: false, join: "" } }),
  eachWithoutTransform: withFields({ tool_calls: { open: "<run>", transform_each: true } }),
  noThinking: { ...SOUND, fields: { tool_calls: SOUND.fields.tool_calls } },
  noCalls: { ...SOUND, fields: { thinking: MUSING } },
};
