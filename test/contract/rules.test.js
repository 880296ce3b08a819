import { BUILT_IN_CASES } from "../../src/conversation/built-in-cases.ts";
import { checkContracts } from "../../src/checks/contract/check.ts";
import { describe, expect, it } from "vitest";
import { byteLevelJson } from "../model/tiny-tokenizers.js";
import { bareModel } from "../support/bare-model.js";
import {
  asking,
  assistant,
  call,
  contractsOf,
  isFault,
  edited,
  idOf,
  result,
  SOUND,
  TOKENIZER_CONFIG,
  user,
} from "./models.js";

const OTHERS = "{{- words(turn.content) ~ '<|im_end|>' -}}";
const REPLY = "{{- words(turn.content) -}}";
const ARGUMENTS = "given if given is string else given | tojson";
const CLOSE = "{{- '<|im_end|>' -}}";
const PROMPT = "'<|im_start|>assistant\\n' ~ quiet";
const HEADER = "'<|im_start|>' ~ turn.role";
const printing = (expression) => [OTHERS, `{{- ${expression} ~ '<|im_end|>' -}}`];

/** The rule, what is wrong, the edit, whether it blocks, and the line where that is certain. */
const FAULTS = [
  ["syntax-error", "an unclosed block", ["{%- endmacro -%}", ""], true],
  ["not-jinja", "a Go action", [REPLY, "{{ .Content }}"], true, 24],
  [
    "render-limit",
    "an endless loop",
    ["{{- bos_token -}}", "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"],
    true,
    13,
  ],
  ["render-limit", "a flood of text", ["bos_token", "bos_token ~ '<|x|>' * 50000"], true],
  ["file-accident", "a byte order mark", ["{%- macro", "\ufeff{%- macro"], true, 1],
  ["file-accident", "CRLF", ["-%}\n", "-%}\r\n"], false, 1],
  ["bos-doubled", "BOS spelled out too", ["bos_token", "bos_token ~ '<|endoftext|>'"], true, 13],
  ["bos-missing", "no BOS", ["{{- bos_token -}}", ""], true],
  ["bos-missing", "no BOS with tools", ["bos_token", "bos_token if not tools"], true, 15],
  ["marker-split", "a marker of another model", [HEADER, "'<start_of_turn>' ~ turn.role"], true, 18],
  ["marker-split", "a space in a marker", [PROMPT, "'<|im_start |>assistant\\n'"], true, 37],
  ["marker-split", "a marker for calls", ["'}</tool_call>'", "'}<|call_end|>'"], false, 29],
  ["stop-token-unlisted", "another terminator", [CLOSE, "{{- '<|endoftext|>' -}}"], true, 31],
  [
    "stop-token-unlisted",
    "another terminator for calls",
    [CLOSE, "{{- '<|endoftext|>' if turn.tool_calls else '<|im_end|>' -}}"],
    true,
    31,
  ],
  ["stop-token-unlisted", "no terminator for calls", [CLOSE, "{{- '<|im_end|>' if not turn.tool_calls -}}"], true],
  ["generation-prompt", "none", [PROMPT, "''"], true, 36],
  ["generation-prompt", "the user's header", [PROMPT, "'<|im_start|>user\\n'"], true, 36],
  ["generation-prompt", "two", [PROMPT, "'<|im_start|>assistant\\n' * 2"], true, 36],
  ["generation-prompt", "a closed turn", [PROMPT, "'<|im_start|>assistant\\n<|im_end|>'"], true, 36],
  [
    "generation-prompt",
    "none after a result",
    ["if add_generation_prompt", "if add_generation_prompt and messages[-1].role == 'user'"],
    false,
    36,
  ],
  ["generation-prompt", "unasked", ["if add_generation_prompt", "if true"], false, 37],
  ["prefill", "trimmed", [REPLY, "{{- words(turn.content) | trim -}}"], false, 24],
  [
    "prefill",
    "reasoning after a closed block",
    ["'<think>' ~ turn.reasoning_content ~ '</think>'", "'<think></think>' ~ turn.reasoning_content"],
    false,
    23,
  ],
  ["prefill", "a second header", [REPLY, `{{- '<|im_start|>assistant\\n' if loop.last -}}${REPLY}`], false],
  [
    "turn-unclosed",
    "an open system turn",
    [OTHERS, "{{- words(turn.content) ~ ('<|im_end|>' if turn.role != 'system') -}}"],
    false,
  ],
  ["role-confused", "one header for all", [HEADER, "'<|im_start|>user'"], false, 18],
  [
    "role-confused",
    "results as replies",
    [HEADER, "'<|im_start|>' ~ turn.role.replace('tool', 'assistant')"],
    false,
    18,
  ],
  ["field-lost", "old turns", ["in messages", "in messages[-10:]"], false, 17],
  ["field-lost", "the second call", ["turn.tool_calls or []", "(turn.tool_calls or [])[:1]"], false, 25],
  ["field-lost", "the second part", ["content or []", "(content or [])[:1]"], false],
  [
    "field-lost",
    "the second result",
    printing("(words(turn.content) if turn.role != 'tool' or loop.previtem.role != 'tool')"),
    false,
  ],
  ["field-lost", "text beside a call", [REPLY, "{{- words(turn.content) if not turn.tool_calls -}}"], false],
  ["field-lost", "false arguments", ["given | tojson", "dict(given.items() | selectattr(1)) | tojson"], false],
  ["field-lost", "tools after a result", ["if tools", "if tools and messages[-1].role == 'user'"], false, 14],
  ["field-lost", "the second tool", ["tools | tojson", "tools[:1] | tojson"], false, 15],
  ["field-lost", "an image", ["raise_exception('Text only')", "''"], false],
  [
    "field-doubled",
    "the system message",
    ["bos_token", "bos_token ~ (words(messages[0].content) if messages[0].role == 'system')"],
    true,
  ],
  ["field-doubled", "the tools", ["tools | tojson", "(tools + tools) | tojson"], false, 15],
  ["field-doubled", "reasoning", ["turn.reasoning_content ~", "turn.reasoning_content * 2 ~"], false, 23],
  ["field-reordered", "calls", ["turn.tool_calls or []", "(turn.tool_calls or []) | reverse"], false],
  ["field-reordered", "parts", ["content or []", "(content or []) | reverse"], false],
  ["field-reordered", "messages by role", ["in messages", "in messages | sort(attribute='role')"], true],
  ["field-escaped", "string arguments", [ARGUMENTS, "given | tojson"], false, 28],
  ["field-escaped", "object arguments", ["given | tojson", "given | tojson | tojson"], false, 28],
  ["field-escaped", "ASCII only", ["tools | tojson", "tools | tojson(ensure_ascii=true)"], false, 15],
  ["field-escaped", "HTML", printing("words(turn.content) | e"), false],
  ["field-altered", "truncation", printing("words(turn.content)[:4000]"), false],
  ["field-altered", "lower case", printing("words(turn.content) | lower"), true],
  ["field-altered", "joined lines", printing("words(turn.content).replace('\\n', ' ')"), false],
  ["field-altered", "collapsed spaces", printing("words(turn.content).replace('  ', ' ')"), false],
  [
    "python-spelling",
    "None",
    [REPLY, "{{- turn.content if turn.content is none else words(turn.content) -}}"],
    false,
    24,
  ],
  ["python-spelling", "a dict", [ARGUMENTS, "given"], false, 28],
  [
    "field-lost",
    "which parameters are required",
    ["tools | tojson", "(tools | tojson).split('\"required\": [') | map('replace', '\"via\"]', ']') | join"],
    false,
  ],
  [
    "stop-token-early",
    "a stop between text and call",
    [REPLY, `${REPLY}{{- '<|im_end|>' if turn.content and turn.tool_calls -}}`],
    false,
    24,
  ],
  ["forms-differ", "an empty list of tools", ["if tools", "if tools is not none"], false, 15],
  ["forms-differ", "an empty list of calls", [REPLY, `${REPLY}{{- 'Calls:' if 'tool_calls' in turn -}}`], false, 24],
  ["render-crash", "null calls", ["turn.tool_calls or []", "turn.tool_calls"], false, 25],
  ["render-crash", "every request", ["bos_token", "bos_token + preamble"], true, 13],
  ["undefined-name", "a macro in a rare branch", [REPLY, `${REPLY}{{- cite(turn) if turn.citations -}}`], false, 24],
  [
    "undefined-name",
    "a filter in a rare branch",
    [REPLY, `${REPLY}{% if turn.citations %}{{ turn | to_yaml }}{% endif %}`],
    false,
    24,
  ],
  ["indentation-leak", "a missing dash", [`{%- generation -%}\n      {{-`, `{%- generation %}\n      {{`], true, 23],
  ["switch-ignored", "a switch of its own", ["enable_thinking", "may_think"], false, 12],
  ["date-fixed", "a date in prose", ["tools\\n'", "tools\\nToday is March 3, 2024\\n'"], false, 15],
  ["prefix-broken", "an empty block only in the prompt", ["else quiet", "else ''"], false, 37],
  [
    "assistant-mask",
    "no stop token",
    [`${CLOSE}\n    {%- endgeneration -%}`, `{%- endgeneration -%}\n${CLOSE}`],
    false,
    32,
  ],
];

const ofRule = (findings, id) => findings.filter(({ rule }) => rule === id);
const blocking = (findings) => findings.filter(({ note }) => !note);

it.each(["", "Entry not found", "<html><h1>404</h1></html>"])("blocks the failed download %j", async (template) => {
  expect(blocking(await contractsOf(template))).toContainEqual(expect.objectContaining({ rule: "field-lost" }));
});

it("finds nothing in a sound template, even for training", async () => {
  expect(await contractsOf(SOUND, { training: true })).toEqual([]);
});

it.each(FAULTS)("%s: %s", async (rule, _, edit, blocks, line) => {
  const found = ofRule(await contractsOf(edited(...edit)), rule);
  expect(found).not.toEqual([]);
  expect(blocking(found).length > 0).toBe(blocks);
  expect(found[0]).toMatchObject({ repair: expect.any(String), place: { line: line ?? expect.any(Number) } });
});

describe("the user's own cases", () => {
  const oneCall = edited("turn.tool_calls or []", "(turn.tool_calls or [])[:1]");
  const twoCalls = asking(user("Hi"), assistant("", { tool_calls: [call("a"), call("b")] }), result("a"), result("b"));

  it("make a fault block, in place of its note", async () => {
    const findings = await contractsOf(oneCall, { cases: { two: twoCalls, simple: asking(user("Hi")) } });
    expect(findings).toMatchObject([{ rule: "field-lost", where: "two", note: false, request: twoCalls }]);
    expect(findings[0].message).toContain("messages[1].tool_calls[1]");
    expect(findings[0].cause).toBe("a tool call never reaches the prompt");
  });

  it("show reasoning in a field that the template does not read", async () => {
    const cases = { wrong: { messages: [user("Hi"), assistant("Hello", { thinking: "A greeting" })] } };
    expect(await contractsOf(SOUND, { cases })).toMatchObject([{ rule: "field-lost", where: "wrong", note: false }]);
  });

  it("are not faulted for what they say themselves, but for a typed BOS", async () => {
    const text =
      "None, True, 'x', &amp; \\u00e9 <|endoftext|><|endoftext|> <|odd|> <|im_start|>assistant\n    1 Jan 2020";
    const values = {
      text,
      again: text,
      big: 1e21,
      small: 1.5e-7,
      round: 100,
      list: [text, text],
      empty: "",
      deep: { none: null },
    };
    const cases = { odd: asking(user(text), assistant(text, { tool_calls: [call("a", values)] }), result("a", text)) };
    expect(await contractsOf(SOUND, { cases })).toMatchObject([{ rule: "bos-typed" }]);
  });
});

describe("stop tokens", () => {
  const files = { "generation_config.json": undefined };

  it("need no list where eos_token ends the turn", async () => {
    expect(await contractsOf(SOUND, { files })).toEqual([]);
  });

  it("must be listed somewhere", async () => {
    const config = { ...TOKENIZER_CONFIG, eos_token: "<|endoftext|>" };
    const findings = await contractsOf(SOUND, { files: { ...files, "tokenizer_config.json": config } });
    expect(findings).toMatchObject([{ rule: "stop-tokens-missing", note: false }]);
    expect(findings[0].message).toContain("<|im_end|>");
  });

  it.each([["<|im_end|>"], [idOf("<|im_end|>")]])("may be the server's own, as %s", async (token) => {
    expect(await contractsOf(SOUND, { files, stopTokens: [token] })).toEqual([]);
  });

  it("are the server's own alone, where it is given some", async () => {
    expect(await contractsOf(SOUND, { stopTokens: ["<|endoftext|>"] })).toMatchObject([
      { rule: "stop-token-unlisted", note: false },
    ]);
  });

  it.each([["<|endoftxt|>"], [99_999_999]])("must be in the vocabulary, unlike %s", async (token) => {
    expect(await contractsOf(SOUND, { stopTokens: ["<|im_end|>", "\nUser:", token] })).toMatchObject([
      { rule: "stop-token-unknown", note: false },
    ]);
  });

  it.each([
    ["a marker that opens a reply", "<|endoftext|>"],
    ["an ordinary token", byteLevelJson().model.vocab["e"]],
  ])("must not include %s", async (_, token) => {
    const template = edited(REPLY, `{{- '<|endoftext|>' if turn.tool_calls -}}${REPLY}`);
    const findings = await contractsOf(template, { stopTokens: ["<|im_end|>", token] });
    expect(ofRule(findings, "stop-token-early")).toMatchObject([{ note: false }]);
  });

  it("are reviewed anew when the list changes", async () => {
    const keyWith = async (token) =>
      ofRule(await contractsOf(SOUND, { stopTokens: [token] }), "stop-token-unlisted")[0].key;
    expect(await keyWith("<|endoftext|>")).not.toBe(await keyWith("<|im_start|>"));
  });

  it("may be the next turn's marker, where the last turn stays open", async () => {
    const template = "{{ bos_token }}{% for m in messages %}<|im_start|>{{ m.role }}:{{ m.content }}{% endfor %}";
    const stops = async (token) => ofRule(await contractsOf(template, { stopTokens: [token] }), "stop-token-unlisted");
    expect(await stops("<|im_start|>")).toEqual([]);
    expect(await stops("<|im_end|>")).toHaveLength(1);
  });

  it("are listed as skipped for a bare template, with the other checks that need ids", async () => {
    const { findings, skipped } = await checkContracts(
      { model: bareModel(SOUND), cases: BUILT_IN_CASES, variables: {} },
      {},
    );
    expect(findings.filter(isFault)).toEqual([]);
    expect(skipped.map(({ reason }) => reason).join()).toMatch(/(?=.*BOS)(?=.*markers)(?=.*stop tokens)/);
  });
});

describe("the folder's other templates", () => {
  const other = edited("tools\\n", "functions\\n");

  it("must agree where a server may prefer them", async () => {
    const findings = await contractsOf(SOUND, { files: { "chat_template.json": { chat_template: other } } });
    expect(findings).toMatchObject([
      { rule: "copies-disagree", note: false, diff: expect.stringContaining("functions") },
    ]);
  });

  it("get a note where they are shadowed", async () => {
    const files = { "tokenizer_config.json": { ...TOKENIZER_CONFIG, chat_template: other } };
    expect(await contractsOf(SOUND, { files })).toMatchObject([{ rule: "copies-disagree", note: true }]);
  });

  it("are checked too when tools select them", async () => {
    const files = { "additional_chat_templates/tool_use.jinja": edited(PROMPT, "''") };
    expect(blocking(await contractsOf(SOUND, { files }))).toMatchObject([
      { rule: "generation-prompt", where: "tool_use" },
    ]);
  });

  it("do not stand in for a missing one", async () => {
    const files = { "chat_template.jinja": undefined, "chat_template.json": { chat_template: SOUND } };
    expect(blocking(await contractsOf(SOUND, { files }))).toMatchObject([{ rule: "template-missing" }]);
  });
});

describe("a configured variable", () => {
  it("must change something", async () => {
    const findings = await contractsOf(SOUND, { variables: { enable_thinkng: false } });
    expect(findings).toMatchObject([{ rule: "variable-unused", note: false }]);
    expect(findings[0].message).toContain("nearest name is enable_thinking");
  });

  it.each([true, false])("may be the default or not: %s", async (value) => {
    expect(await contractsOf(SOUND, { variables: { enable_thinking: value } })).toEqual([]);
  });
});

describe("a model used in training", () => {
  const unmasked = edited("{%- endgeneration -%}", "", edited("{%- generation -%}", ""));

  it("needs a mask, which others do not", async () => {
    expect(await contractsOf(unmasked)).toEqual([]);
    expect(await contractsOf(unmasked, { training: true })).toMatchObject([
      { rule: "assistant-mask", key: "none", note: false },
    ]);
  });

  it("must mask no other message", async () => {
    const template = edited(OTHERS, `{% generation %}${OTHERS}{% endgeneration %}`);
    expect(blocking(await contractsOf(template, { training: true }))).toMatchObject([{ key: "other-messages" }]);
  });

  it("must close its last turn", async () => {
    const template = edited(CLOSE, "{{- '<|im_end|>' if not loop.last -}}");
    expect(blocking(await contractsOf(template, { training: true }))).toContainEqual(
      expect.objectContaining({ key: "unclosed" }),
    );
  });

  it("gets a note if it pads with its stop token", async () => {
    const files = { "tokenizer_config.json": { ...TOKENIZER_CONFIG, pad_token: "<|im_end|>" } };
    expect(await contractsOf(SOUND, { files })).toMatchObject([{ rule: "pad-is-stop", note: true }]);
  });
});

describe("a recorded session", () => {
  const breaks = async (template, ...requests) =>
    ofRule(await contractsOf(template, { sessions: [{ file: "/logs/day.jsonl", requests }] }), "session-prefix-broken");
  const [first, second] = [asking(user("Hi")), asking(user("Hi"), assistant("Yes"), user("Bye"))];

  it("passes when each prompt extends the last", async () => {
    expect(await breaks(SOUND, first, second)).toEqual([]);
  });

  it("says where the cache breaks and how many tokens are lost", async () => {
    const [finding] = await breaks(edited(PROMPT, "'<|im_start|>assistant\\nSo,'"), first, second);
    // BOS, <|im_start|>, user, \n, H, i, <|im_end|>, \n, <|im_start|>, nine letters and \n; then S, o and the comma.
    expect(finding.message).toMatch(/request 2 of day\.jsonl, at token 19, .*3 of 22 cached tokens are lost/);
    expect(finding).toMatchObject({ note: false, place: { line: 37 } });
  });

  it("sees a break in the ids alone", async () => {
    const [finding] = await breaks(SOUND, first, asking(user("Hi"), assistant("\n\nYes"), user("Bye")));
    expect(finding.message).toMatch(/at token 18: expected .*1 of 19 cached tokens/);
  });

  it("is reviewed anew when the application breaks the cache again", async () => {
    const requests = ["a", "b", "c"].map((text, turns) => ({
      ...asking(user("Hi"), ...Array.from({ length: turns }, () => [assistant("Yes"), user("Bye")]).flat()),
      chat_template_kwargs: { text },
    }));
    const varying = `{{ text }}${SOUND}`;
    const [[once], [twice]] = [await breaks(varying, ...requests.slice(0, 2)), await breaks(varying, ...requests)];
    expect(twice.key).not.toBe(once.key);
  });

  it("is held to the rules for cases", async () => {
    const template = edited(...printing("words(turn.content).replace('Bye', '')"));
    const findings = await contractsOf(template, {
      sessions: [{ file: "/logs/day.jsonl", requests: [first, second] }],
    });
    expect(blocking(findings)).toMatchObject([{ rule: "field-lost", where: "day.jsonl" }]);
  });

  it("names what the application changed", async () => {
    const [finding] = await breaks(SOUND, first, asking(user("Ho"), assistant("Yes"), user("Bye")));
    expect(finding.message).toContain("which changes messages[0]");
  });
});
