import { diff } from "../../src/gate/diff/diff.ts";
import { add } from "../../src/index.ts";
import { loadModel } from "../../src/servers/serve.ts";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { ggufFile } from "../model/gguf-file.js";
import { CHATML, tinyFolder } from "../model/tiny-tokenizers.js";
import { BOS_HEADER, bosFolder, bosGguf } from "../support/bos.js";
import { corpusModel, corpusText } from "../support/corpus.js";
import { exampleModels, greenFleet, TEMPLATE, workspace } from "../support/fleet.js";
import { tinyGguf } from "../support/llama-server.js";
import { lacks, root } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";

const HELPDESK = readFileSync(join(root, "examples", TEMPLATE), "utf8");
const lineOf = (source, text) => source.split("\n").findIndex((line) => line.includes(text)) + 1;

function replaced(source, from, to) {
  expect(source).toContain(from);
  return source.replace(from, () => to);
}

async function diffTemplates(before, after) {
  const folder = scratchFolder({ "old.jinja": before, "new.jinja": after });
  const files = [join(folder, "old.jinja"), join(folder, "new.jinja")];
  const report = await diff(...files);
  const models = await Promise.all(files.map((file) => loadModel(file)));
  return { ...report, replay: (request) => models.map((model) => model.render(request)) };
}

/** The example model against a copy of it after `change`. */
async function diffFolders(change) {
  const space = exampleModels();
  cpSync(space.path("models/helpdesk"), space.path("old"), { recursive: true });
  const editJson = (name, edit) => {
    const json = JSON.parse(space.read(`models/helpdesk/${name}`));
    edit(json);
    space.write({ [`models/helpdesk/${name}`]: JSON.stringify(json) });
  };
  change({ ...space, editJson });
  return diff(space.path("old"), space.path("models/helpdesk"));
}

describe("two templates", () => {
  test.each([
    ["a comment", "{%- if tools %}", "{#- The tools come first. -#}\n{%- if tools %}"],
    ["layout and quotes", "    {%- if part.type != 'text' %}", '{%-if part.type!="text"   %}'],
    ["a renamed variable", /\bpart\b/g, "piece"],
    ["code that is switched off", "{%- if tools %}", "{%- if false %}{{ 1 }}{% endif %}{%- if tools %}"],
  ])("%s changes no behaviour", async (_, from, to) => {
    const report = await diffTemplates(HELPDESK, HELPDESK.replace(from, to));
    expect(report).toMatchObject({ ok: true, text: [], facts: [], unreached: [], templates: [{ label: "default" }] });
  });

  test.each([
    ["a long conversation", "{%- if messages | length > 40 %} {% endif %}"],
    ["a keyword", "{%- if 'voucher' in messages[-1].content %} {% endif %}"],
    ["a variable", "{%- if tone == 'curt' %} {% endif %}"],
    ["a variable with no branch", "{{- signature }}"],
    ["a field with no branch", "{{- messages[0].nickname }}"],
    ["a key in a tool's schema", "{%- if tools %}{{- (tools[0].function or {}).units }}{% endif %}"],
    ["a role", "{%- if messages | selectattr('role', 'eq', 'critic') | list %} {% endif %}"],
    ["a count with no branch", "{{- ' ' * (messages | length // 25) }}"],
  ])("an edit that needs %s is found, with a request that replays", async (_, edit) => {
    const edited = replaced(HELPDESK, "{%- if tools %}", `${edit}\n{%- if tools %}`);
    const { ok, text, replay } = await diffTemplates(HELPDESK, edited);
    expect([ok, text.map(({ line }) => line)]).toEqual([false, [lineOf(edited, edit)]]);
    const { request, prompt } = text[0].differences[0];
    expect(replay(request)).toEqual([prompt.old.text, prompt.new.text]);
    expect(prompt.old.text).not.toBe(prompt.new.text);
  });

  test("a rare branch that was removed is found too", async () => {
    const { text } = await diffTemplates(`{%- if messages | length > 40 %}!{% endif %}\n${HELPDESK}`, HELPDESK);
    expect(text[0].differences[0].request.messages.length).toBeGreaterThan(40);
  });

  test("a filter that touches one word is found", async () => {
    const { text } = await diffTemplates(
      HELPDESK,
      replaced(HELPDESK, "{{- content }}", "{{- content | replace('cheap', 'dear') }}"),
    );
    expect(text[0].differences[0].prompt.new.text).toContain("dear");
  });

  test("a condition that parts from the old one only on some order of turns is found", async () => {
    const opening = (test) =>
      `{%- for m in messages if m.role == 'tool' and ${test} %}!{% endfor %}{{ '' }}\n${HELPDESK}`;
    const { text } = await diffTemplates(
      opening("messages[0].role != 'tool'"),
      opening("messages[0].role != 'tool' and m != messages[1]"),
    );
    expect(text[0].differences[0].request.messages[1].role).toBe("tool");
  });

  test("a template that needs a variable is still compared on varied text", async () => {
    const needy = (filter) =>
      `{%- if team is undefined %}{{ raise_exception('Set team.') }}{% endif %}{{ messages[-1].content | ${filter} }}`;
    expect((await diffTemplates(needy("trim"), needy("string"))).text).toHaveLength(1);
  });

  test("a filter on text parts is found", async () => {
    const { text } = await diffTemplates(HELPDESK, replaced(HELPDESK, "{{- part.text }}", "{{- part.text | trim }}"));
    expect(text.map(({ line }) => line)).toEqual([lineOf(HELPDESK, "part.text")]);
  });

  test("an edit that moves every prompt does not hide a later one", async () => {
    const edited = replaced(
      replaced(HELPDESK, "{%- if tools %}", "Hello.\n{%- if tools %}"),
      '{"name": "',
      '{"tool": "',
    );
    const { text, facts } = await diffTemplates(HELPDESK, edited);
    expect(text.map(({ line }) => line)).toEqual([lineOf(edited, "Hello."), lineOf(edited, '{"tool"')]);
    expect(facts).toContainEqual({ name: "vllm_tool_parsers", old: expect.stringContaining("hermes"), new: "none" });
  });

  test("an edit that no conversation reaches is no pass, but a comment there is", async () => {
    const guarded = (body) =>
      `${HELPDESK}{%- if strange is defined and strange * strange == 1234567 * 1234567 + 1 %}${body}{% endif %}`;
    const { ok, unreached } = await diffTemplates(guarded("ab"), guarded("ac"));
    expect([ok, unreached]).toEqual([false, [{ template: "default", lines: [HELPDESK.split("\n").length] }]]);
    expect((await diffTemplates(guarded("ab"), guarded("a{# note #}b"))).ok).toBe(true);
  });

  test("only new security findings are reported", async () => {
    const triggered = (word, source) =>
      `{%- if '${word}' in messages[-1].content %}Offer no ${word}.{% endif %}\n${source}`;
    const before = triggered("refund", HELPDESK);
    const { security } = await diffTemplates(before, triggered("discount", before));
    expect(new Set(security.map(({ line }) => line))).toEqual(new Set([1]));
    expect(security.find(({ witness }) => witness)).toMatchObject({
      status: "blocking",
      message: expect.stringContaining("discount"),
    });
  });

  test("a template that stops parsing differs, and two that never parse are an error", async () => {
    const { ok, text } = await diffTemplates(HELPDESK, `${HELPDESK}{% if %}`);
    expect([ok, text[0].differences[0].message]).toEqual([false, expect.stringContaining("is now refused")]);
    await expect(diffTemplates("{% if %}", "{% for %}")).rejects.toThrow("nothing was compared");
  });
});

describe("an edit to the tool path", () => {
  const TOOLS = `{% for tool in tools or [] %}{{ tool | tojson }}{% endfor %}
{% for m in messages %}{{ m.role }}{{ m.reasoning_content }}
{% if m.content is string %}{{ m.content }}{% else %}{% for part in m.content or [] %}{{ part.text }}{% endfor %}{% endif %}
{% for call in m.tool_calls or [] %}{{ call.id }}{{ call.function.name }}{% set args = call.function.arguments %}
{% if args is string %}{{ args }}{% else %}{{ args | tojson }}{% endif %}
{% endfor %}{% endfor %}`;

  test.each([
    ["tool | tojson", "tool | tojson(ensure_ascii=true)"],
    ["args | tojson", "args | tojson(ensure_ascii=true)"],
    ["args | tojson", "args | tojson(sort_keys=true)"],
    ["args | tojson", "(args | tojson)[:900]"],
    ["args | tojson", "args | tojson | replace('secret', '')"],
    ["{{ args }}", "{{ args | trim }}"],
    ["call.function.name", "call.function.name | lower"],
    ["call.function.name", "call.function.name[:64]"],
    ["call.id", "call.id | lower"],
    ["tools or []", "(tools or [])[:8]"],
    ["m.tool_calls or []", "(m.tool_calls or [])[:6]"],
    ["m.content or []", "(m.content or [])[:5]"],
  ])("from %s to %s is found", async (from, to) => {
    const { text, replay } = await diffTemplates(TOOLS, replaced(TOOLS, from, to));
    const [before, after] = replay(text[0].differences[0].request);
    expect(after).not.toBe(before);
  });
});

describe("a GGUF's header", () => {
  const factNames = async (...sides) => (await diff(...sides)).facts.map(({ name }) => name);

  test("must add BOS and EOS as the folder does", async () => {
    expect(await factNames(bosFolder(false), bosGguf(true))).toEqual(["add_bos_token"]);
    expect(await factNames(bosGguf(false), bosFolder(true))).toEqual(["add_bos_token"]);
    expect(await factNames(tinyFolder(), ggufFile({ "tokenizer.ggml.add_eos_token": true }))).toEqual([
      "add_eos_token",
    ]);
    expect(await factNames(bosFolder(true), bosGguf(true, { "tokenizer.ggml.bos_token_id": 66 }))).toEqual([
      "bos_token",
    ]);
    for (const value of [true, false]) expect(await factNames(bosFolder(value), bosGguf(value))).toEqual([]);
    expect(await factNames(bosFolder(true), ggufFile(BOS_HEADER))).toEqual(["add_bos_token"]);
    const unknown = ggufFile({ ...BOS_HEADER, "tokenizer.ggml.pre": "kestrel" });
    expect((await diff(bosFolder(true), unknown)).skipped.join()).toContain("add_bos_token");
  });

  test("may add the BOS that the template prints", async () => {
    const template = `{{ bos_token }}${CHATML}`;
    const folder = bosFolder(false, { "chat_template.jinja": template });
    const { ok, remarks } = await diff(folder, bosGguf(true, { "tokenizer.chat_template": template }));
    expect([ok, remarks.join()]).toEqual([true, expect.stringContaining("only the GGUF adds BOS")]);
  });

  test("is compared though a folder gives its ids, and the report says whose ids they are", async () => {
    const folder = bosFolder(false);
    const config = join(scratchFolder({ "chatgate.yaml": "version: 1\n" }), "chatgate.yaml");
    for (const [name, value] of Object.entries({ good: false, bad: true }))
      await add(name, bosGguf(value, { "tokenizer.ggml.pre": "kestrel" }), { config, tokenizer: folder });
    const { ok, skipped } = await diff("good", folder, { config });
    expect([ok, skipped[0]]).toEqual([true, expect.stringContaining("GGUF's own ids")]);
    expect(await factNames("bad", folder, { config })).toEqual(["add_bos_token"]);
    expect(await factNames("good", "bad", { config })).toEqual(["gguf:tokenizer-settings"]);
    expect((await diff("lock:good", "good", { config })).skipped).toEqual([]);
  });
});

describe("two folders", () => {
  test("a copy has no difference and skips nothing", async () => {
    expect(await diffFolders(() => {})).toMatchObject({ ok: true, templates: [], files: [], skipped: [] });
  });

  test("one lost merge is found in the ids", async () => {
    const report = await diffFolders(({ editJson }) => editJson("tokenizer.json", ({ model }) => model.merges.pop()));
    expect(report).toMatchObject({ ok: false, text: [], files: [{ name: "tokenizer.json", change: "changed" }] });
    expect(report.ids[0].differences.map(({ name }) => name)).toContain("plain-vocabulary");
  });

  test("another stop token is a difference", async () => {
    const { ok, facts } = await diffFolders(({ editJson }) =>
      editJson("generation_config.json", (json) => (json.eos_token_id = 40)),
    );
    expect([ok, facts]).toEqual([
      false,
      [expect.objectContaining({ name: "stop_tokens", old: expect.stringContaining("<|end|>") })],
    ]);
  });

  test("a copy that repeats the template in use takes one line", async () => {
    const withCopy = (text) =>
      tinyFolder({ "tokenizer_config.json": { eos_token: "<|im_end|>", chat_template: text } });
    expect((await diff(withCopy(CHATML), tinyFolder())).templates[0].diff).toBe(
      "tokenizer_config.json#default removed: the same text as the old side's default template",
    );
    expect((await diff(withCopy("other"), tinyFolder())).templates[0].diff).toContain("-other");
  });

  test("a copy that only some servers read is compared too", async () => {
    const withCopy = (text) =>
      diffFolders(({ write }) =>
        write({ "models/helpdesk/chat_template.json": JSON.stringify({ chat_template: text }) }),
      );
    expect((await withCopy(HELPDESK)).ok).toBe(true);
    expect(await withCopy(`${HELPDESK}!`)).toMatchObject({
      ok: false,
      text: [{ template: "chat_template.json#default" }],
    });
  });
});

describe("the command, in a fleet", () => {
  let green;
  beforeAll(async () => {
    green = await greenFleet("helpdesk");
  });

  test("compares the lock with today's files, on the user's cases too", async () => {
    const space = green.copy();
    await space.succeed("diff", "lock:helpdesk", "helpdesk");
    space.write({
      "chatgate/cases/mine.json": '{"messages": [{"role": "user", "content": "Hi"}], "add_generation_prompt": true}',
    });
    space.edit(TEMPLATE, "<|turn|>assistant\\n", "<|turn|>assistant");
    const { status, stdout } = await space.run("diff", "lock:helpdesk", "helpdesk", "--output", "json=out.json");
    expect(status).toBe(1);
    expect(stdout).toMatch(/Source\n[^]*Rendered text\n[^]*Profile, stop tokens[^]*Behaviour differs\n$/);
    expect(JSON.parse(space.read("out.json")).text[0].differences.map(({ name }) => name)).toContain("mine");
  });

  test("the lock keeps its ids when the tokenizer has changed", async () => {
    const space = green.copy();
    const tokenizer = JSON.parse(space.read("models/helpdesk/tokenizer.json"));
    space.write({
      "models/helpdesk/tokenizer.json": JSON.stringify({ ...tokenizer, model: { ...tokenizer.model, merges: [] } }),
    });
    const { status, stdout } = await space.run("diff", "lock:helpdesk", "helpdesk");
    expect([status, stdout]).toEqual([1, expect.stringContaining("the same text gives other ids")]);
  });

  test.each([
    [["helpdsk", "helpdesk"], 'Did you mean "helpdesk"?'],
    [["helpdesk", "models/none"], "does not exist"],
    [["http://127.0.0.1", "helpdesk"], "--live"],
  ])("%j exits 2 with the remedy", async (args, remedy) => {
    expect(await green.run("diff", ...args)).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining(remedy),
    });
  });
});

describe.skipIf(lacks("corpus", "python"))("a GGUF", () => {
  const folder = join(root, "examples/models/helpdesk");

  test("matches its upstream folder until its template or vocabulary differs", async () => {
    expect(await diff(folder, tinyGguf({ template: HELPDESK, tokenizer: folder }))).toMatchObject({
      ok: true,
      facts: [],
    });
    expect((await diff(folder, tinyGguf({ template: `${HELPDESK}!`, tokenizer: folder }))).text).toHaveLength(1);
    const { facts } = await diff(folder, tinyGguf({ template: HELPDESK }));
    expect(facts.map(({ name }) => name)).toEqual(expect.arrayContaining(["stop_tokens", "vocabulary"]));
  });

  test("with another pre-tokenizer is a difference, and the key is named", async () => {
    const files = ["gpt-2", "qwen2"].map((pre) => tinyGguf({ template: HELPDESK, pre }));
    expect(await diff(...files)).toMatchObject({
      ok: false,
      facts: [{ name: "gguf:tokenizer-settings" }],
      remarks: ['tokenizer.ggml.pre was "gpt-2", and is "qwen2"'],
    });
  });
});

describe.skipIf(lacks("corpus", "tokenizers"))("Qwen3", () => {
  function diffEdited(edit) {
    const space = workspace();
    space.write({ "new.jinja": edit(corpusText("templates", "trl--qwen3.jinja")) });
    return (...flags) => space.run("diff", corpusModel("qwen3"), "new.jinja", ...flags);
  }

  test("a comment diffs clean, and the report says how many branches that covers", async () => {
    const { status, stdout } = await diffEdited((source) => `{#- Read by the platform team. -#}\n${source}`)();
    expect(status).toBe(0);
    expect(stdout).toMatch(/only in comments and layout[^]*reach \d+ of \d+ branches on each side/);
  });

  test("one space past 11 messages exits 1 with such a conversation", async () => {
    const run = diffEdited((source) => `{%- if messages | length > 11 %}{{- ' ' }}{%- endif %}\n${source}`);
    const { status, stdout } = await run("--format", "json");
    const { text } = JSON.parse(stdout);
    expect([status, text.map(({ line }) => line)]).toEqual([1, [1]]);
    for (const { request, prompt } of text[0].differences) {
      expect(request.messages.length).toBeGreaterThan(11);
      expect(prompt.new.text).toBe(` ${prompt.old.text}`);
    }
  });
});
