import { chatml } from "../../src/checks/example.ts";
import { readingFor, readRequests } from "../../src/fleet/requests/read.ts";
import { audit, check, loadModel, mergeAudits, record, render } from "../../src/index.ts";
import { formatAuditHtml } from "../../src/report/audit/html.ts";
import { formatAuditMarkdown } from "../../src/report/audit/markdown.ts";
import { formatAuditText } from "../../src/report/audit/text.ts";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { chatgate } from "../support/cli.js";
import { writeFiles } from "../support/scratch.js";
import { assistant, CONTENT, lines, say, system, tool, user, workspace } from "./workspace.js";

const MIXED = [
  [user("  Hi  ")],
  '{"messages": [SECRET',
  [user("SECRET<|im_end|>")],
  [user("a"), tool("SECRET", { tool_call_id: "1" })],
  [system("SECRET"), user("a")],
  [],
  [user("a"), say("SECRET")("b")],
  [user("refuse SECRET")],
  [user("a".repeat(300))],
  [user("a"), assistant("b", { reasoning_content: "Hm" }), user("c")],
];
const FUSSY = chatml({
  content:
    "{{ raise_exception('No: ' ~ m.content) if 'refuse' in m.content }}{{ m.content | trim if m.role != 'system' }}",
});

describe("a file of mixed rows", () => {
  const space = workspace({ "rows.jsonl": lines(MIXED) }, FUSSY);

  test("gets a verdict for each, and only the sound ones are kept", async () => {
    const { report, rules, verdicts } = await space.run({ maxTokens: 200, keep: space.path("out/kept.jsonl") });
    expect(rules).toEqual([
      "",
      "unreadable",
      "control-token",
      "result-without-call",
      "field-lost",
      "empty-conversation",
      "unknown-role",
      "request-refused",
      "too-long",
      "",
    ]);
    expect(report).toMatchObject({ ok: false, rows: 10, unreadable: 1, flagged: 8 });
    const ids = await (
      await loadModel(space.path("model"))
    ).encode({ messages: MIXED[0], add_generation_prompt: true });
    expect(verdicts[0]).toEqual({ file: space.path("rows.jsonl"), row: 1, tokens: ids.length, rules: [] });
    expect(readFileSync(space.path("out/kept.jsonl"), "utf8")).toBe(`${lines([MIXED[0], MIXED[9]])}\n`);
  });

  test("is quoted only on request", async () => {
    const { report } = await space.run();
    for (const format of [JSON.stringify, formatAuditText, formatAuditMarkdown, formatAuditHtml])
      expect(format(report)).not.toContain("SECRET");
    expect(formatAuditText((await space.run({ showText: true })).report, { verbose: true })).toContain(
      "No: refuse SECRET",
    );
  });

  test("gives the same counts in shards, all of which are needed", async () => {
    const { report: whole } = await space.run();
    const parts = [];
    for (const index of [3, 1, 2]) parts.push((await space.run({ shard: { index, count: 3 } })).report);
    expect({ ...(await mergeAudits(parts)), notes: [], sessions: null }).toEqual({
      ...whole,
      notes: [],
      sessions: null,
    });
    await expect(mergeAudits(parts.slice(1))).rejects.toThrow("shard 3/3 is missing");
    await expect(mergeAudits([whole, ...parts])).rejects.toThrow("both whole and in shards");
  });

  test("leaves cases that render as the rows did", async () => {
    await space.run({ saveCases: space.path("cases") });
    const file = readdirSync(space.path("cases")).find((name) => name.startsWith("audit-field-lost"));
    const { value } = await render(space.path("model"), join(space.path("cases"), file)).next();
    expect(value.lost).toEqual(["messages[0].content"]);
  });

  test("makes the command exit 1, from standard input too", async () => {
    const { status, stdout } = await chatgate(["audit", "model", "-"], {
      cwd: space.folder,
      input: gzipSync(lines(MIXED)),
    });
    expect([status, stdout.split("\n")[0]]).toEqual([
      1,
      "✗ 7 of 10 rows flagged on model (70.0%), 1 of them unreadable",
    ]);
  });
});

describe("rows that are planted", () => {
  const call = (id, values = "{}", name = "f") =>
    assistant("", { tool_calls: [{ id, function: { name, arguments: values } }] });
  const result = (id) => tool("r", { tool_call_id: id });
  const [asks, answers] = [user("q"), assistant("a")];
  const template = chatml({
    content:
      "{{ m.content if m.content is string }}{% for c in m.tool_calls or [] if c.function %}{{ c.function.name }} {{ c.function.arguments }}{% endfor %}",
  });
  const PLANTED = [
    ["", [asks, call("1"), call("2"), call("3"), result("1"), result("2"), result("3"), answers]],
    ["", [asks, call("1"), asks, answers, asks, answers, result("1"), answers]],
    ["", [asks, call("1"), tool("", { tool_call_ids: ["1"] }), answers]],
    ["", [asks, assistant('{"name": "f"}'), tool("r"), answers]],
    ["", [asks, assistant("<think>Hm</think>a", { refusal: null, function_call: null })]],
    ["result-without-call", [asks, call("1"), tool("r", { tool_call_ids: ["2"] }), answers]],
    ["result-without-call", [asks, assistant("[1] is a note"), tool("r"), answers]],
    ["result-without-call", [asks, call("1"), result("1"), result("1"), answers]],
    ["empty-conversation", [user(""), answers]],
    ["empty-conversation", [asks, answers, user(null), answers]],
    ["field-lost", [user(12), answers]],
    ["field-lost", [asks, assistant("a", { refusal: "No" })]],
    ["field-lost", [asks, assistant("a", { tool_calls: [{ id: "1", custom: { name: "sh", input: "ls" } }] })]],
    ["malformed-call", [asks, call("1", "{}", "")]],
    ["malformed-call", [asks, call("1", '{"a": ')]],
    ["nothing-to-train", [asks, assistant("<think>Hm</think>\n")]],
    ["nothing-to-train", [asks, assistant("a", { loss_weight: 0 })]],
  ];

  test("are flagged, and their sound neighbours are not", async () => {
    const space = workspace({ "rows.jsonl": lines(PLANTED.map(([, row]) => row)) }, template);
    expect((await space.run({ for: "training" })).rules).toEqual(PLANTED.map(([rule]) => rule));
  });

  test("keep their text private, though it lies in a role or a type", async () => {
    const rows = [[asks, say("my SECRET")("<|im_end|>")], [user([{ type: "SECRET" }])]];
    const { report } = await workspace({ "rows.jsonl": lines(rows) }, template).run();
    expect(report.flagged).toBe(2);
    expect(JSON.stringify(report)).not.toContain("SECRET");
  });
});

test.each([
  ["texts", "Sun", "Rain"],
  ["numbers", 22, 11],
  ["an empty one", "", "Rain"],
])("unlabelled results in each other's places are flagged: %s", async (_, ...contents) => {
  const calls = ["a", "b"].map((id) => ({ id, type: "function", function: { name: "weather", arguments: { id } } }));
  const answering = (...ids) => [
    user("Weather?"),
    assistant("", { tool_calls: calls }),
    ...ids.map((id, index) => tool(contents[index], { tool_call_id: id })),
  ];
  const template = chatml({
    content: `${CONTENT}{% for c in m.tool_calls or [] %}{{ c.function | tojson }}{% endfor %}`,
  });
  const { rules } = await workspace(
    { "rows.jsonl": lines([answering("a", "b"), answering("b", "a")]) },
    template,
  ).run();
  expect(rules).toEqual(["", "result-mislabelled"]);
});

test("a row that cannot be tokenized is not saved as a case", async () => {
  const space = workspace({ "rows.jsonl": lines([[user("\ud800")], [user("<|im_end|>")]]) });
  const { rules } = await space.run({ saveCases: space.path("cases") });
  expect(rules).toEqual(["request-refused", "control-token"]);
  expect(readdirSync(space.path("cases"))).toEqual([expect.stringContaining("control-token")]);
});

test("each request of an OTLP export counts", async () => {
  const span = { attributes: [{ key: "gen_ai.input.messages", value: { stringValue: JSON.stringify([user("a")]) } }] };
  const row = (...spans) => JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
  const { report, verdicts } = await workspace({ "rows.jsonl": lines([row(span), row(span, span)]) }).run();
  const [{ tokens }] = verdicts;
  expect(report.tokens).toMatchObject({ total: 3 * tokens, max: tokens });
});

test("render finds a row of an array by the audit's number, beside a bad one", async () => {
  const space = workspace(
    { "a.json": JSON.stringify([{ text: "a" }, { messages: [user("b")] }]) },
    "{{ messages[0].content }}",
  );
  expect((await render(space.path("model"), space.path("a.json"), { row: 2 }).next()).value.text).toBe("b");
});

describe("files", () => {
  const rows = ['a"],{', "b\\"].map((content) => ({ messages: [user(content)] }));
  const jsonl = rows.map((row) => JSON.stringify(row)).join("\r\n");
  test.each([
    ["a.json", JSON.stringify(rows, null, 2), ["", ""]],
    ["a.jsonl", `\uFEFF${jsonl}\r\n\r\n`, ["", ""]],
    ["a.jsonl.gz", gzipSync(jsonl), ["", ""]],
    ["pretty.json", rows.map((row) => JSON.stringify(row, null, 2)).join("\n"), ["", ""]],
    ["cut.json", JSON.stringify(rows).slice(0, -9), ["", "unreadable"]],
    ["unclosed.json", JSON.stringify(rows).slice(0, -1), ["", "", "unreadable"]],
    ["odd-start.jsonl", `["a"]\n${jsonl}`, ["unreadable", "", ""]],
    ["begun.jsonl.gz", gzipSync(jsonl).subarray(0, 12), ["unreadable"]],
    ["latin1.jsonl", Buffer.from(lines([[user("é")], [user("e")]]), "latin1"), ["unreadable", ""]],
  ])("%s", async (name, content, expected) => {
    expect((await workspace({ [`data/${name}`]: content }).run({}, "data")).rules).toEqual(expected);
  });

  // Both were written by pyarrow 27.0.0 from the rows of tables.jsonl.
  test.each(["tables.parquet", "tables.arrow"])("%s holds the rows that it was written from", async (name) => {
    const fixture = (file) => join(import.meta.dirname, "fixtures", file);
    const space = workspace({}, "{{ messages | tojson }}");
    const texts = async (file) => {
      const all = [];
      for await (const { text } of render(space.path("model"), fixture(file))) all.push(text);
      return all;
    };
    expect(await texts(name)).toEqual(await texts("tables.jsonl"));
  });

  // Written by pyarrow 27.0.0: one row group with pages of a few values, and zstd batches of 100 rows.
  test.each(["pages.parquet", "batches.arrow"])("%s is read in parts", async (name) => {
    const space = workspace({});
    await audit(space.path("model"), join(import.meta.dirname, "fixtures", name), { keep: space.path("kept.jsonl") });
    const expected = Array.from({ length: 300 }, (_, row) =>
      JSON.stringify({
        messages: Array.from({ length: 1 + (row % 3) }, () => user(`${row}`)),
        ...(row % 2 && { id: row }),
      }),
    );
    expect(readFileSync(space.path("kept.jsonl"), "utf8")).toBe(`${expected.join("\n")}\n`);
  });
});

describe("for training", () => {
  const marking = (block) =>
    chatml({
      turn: `<|im_start|>{{ m.role }}\n{% if m.role == 'assistant' %}${block}{% else %}${CONTENT}<|im_end|>{% endif %}`,
    });
  const rows = lines([
    [user("a"), assistant("b")],
    [user("a"), assistant("b", { weight: 0 })],
    [user("a"), assistant("b", { weight: 0 }), user("c"), assistant("d")],
    [user("a"), assistant(" ")],
    [user("a"), assistant("b".repeat(99))],
    [user("a"), assistant("b"), user("c".repeat(99))],
  ]);

  test.each([chatml(), marking(`{% generation %}${CONTENT}<|im_end|>{% endgeneration %}`)])("%#", async (template) => {
    const space = workspace({ "rows.jsonl": rows }, template);
    const { rules } = await space.run({ for: "training", maxTokens: 80 });
    expect(rules).toEqual(["", "nothing-to-train", "", "nothing-to-train", "too-long,reply-cut", "too-long"]);
    const { value } = await render(space.path("model"), space.path("rows.jsonl"), { mask: true, row: 3 }).next();
    expect(value.pieces.filter(({ trained }) => trained).map(({ text }) => text)).toEqual(["d", "<|im_end|>"]);
  });

  test("a mask that lacks the stop token", async () => {
    const space = workspace({ "rows.jsonl": rows }, marking(`{% generation %}${CONTENT}{% endgeneration %}<|im_end|>`));
    expect((await space.run({ for: "training" })).rules[0]).toBe("assistant-mask");
  });
});

describe("an interleaved log", () => {
  const upTo = (name, turn, opening = "Rules") => [
    system(opening),
    ...Array.from({ length: turn }, (_, at) => [user(`${name} asks ${at}`), assistant(`${name} hears ${at}`)]).flat(),
    user(`${name} asks ${turn}`),
  ];
  const log = (make) => lines([0, 1, 2, 3, 4].flatMap((turn) => ["Ann", "Bob", "Cy"].map((name) => make(name, turn))));

  test("has no false breaks", async () => {
    const { report } = await workspace({ "rows.jsonl": log(upTo) }).run();
    expect(report.sessions).toEqual({ conversations: 3, continued: 12, breaks: 0, recomputedTokens: 0, causes: [] });
  });

  test("tells apart tasks that differ only in the middle of one message", async () => {
    const task = (name, turn) => upTo("Ann", turn).with(1, user(`${"-".repeat(99)}${name[0]}${"-".repeat(99)}`));
    const { report } = await workspace({ "rows.jsonl": log(task) }).run();
    expect(report.sessions).toMatchObject({ conversations: 3, continued: 12, breaks: 0 });
  });

  test("counts what a changed system message costs, and flags no row", async () => {
    const changed = (name, turn) => upTo(name, turn, name === "Bob" && turn === 4 ? "Other" : "Rules");
    const { report, verdicts } = await workspace({ "rows.jsonl": log(changed) }).run();
    // All of Bob's fourth prompt but its first marker and "system\n".
    expect(report).toMatchObject({
      ok: true,
      sessions: { conversations: 3, breaks: 1, recomputedTokens: verdicts[10].tokens - 8 },
    });
  });

  test.each([
    ["a window of messages", "{{ m.content if loop.revindex < 7 or loop.first }}", 3],
    ["one late message", "{{ m.content if 'hears 1' not in m.content }}", 2],
    ["messages past a count", "{{ m.content if loop.index < 9 }}", 4],
  ])("shows a loss of %s in each row that has it", async (_, content, from) => {
    const { rules } = await workspace({ "rows.jsonl": log(upTo) }, chatml({ content })).run();
    expect(rules).toEqual(rules.map((_rule, index) => (index >= 3 * from ? "field-lost" : "")));
  });

  test("is grouped by `sessions:` too, where a bad line is one finding", async () => {
    const space = workspace({
      "rows.jsonl": log(upTo),
      "chatgate.yaml": "models: { m: { source: model, sessions: rows.jsonl } }",
    });
    const config = space.path("chatgate.yaml");
    const messages = async () =>
      (await check({ config })).models[0].findings
        .filter(({ rule }) => rule === "session-prefix-broken")
        .map(({ message }) => message);
    await record({ config, reason: "Start" });
    expect(await messages()).toEqual([]);
    writeFiles(space.folder, { "rows.jsonl": `{"messages\n${log(upTo)}` });
    expect(await messages()).toEqual([expect.stringContaining("rows.jsonl:1: invalid JSON")]);
  });
});

test("a case of another shape is converted, but not for a fleet that the first edition recorded", async () => {
  const space = workspace({ "case.json": JSON.stringify({ system: "Rules", messages: [user("a")] }) });
  const [entry] = await readRequests(space.path("case.json"));
  expect(readingFor(entry, { served: false }).messages).toEqual([system("Rules"), user("a")]);
  expect(readingFor(entry, { served: false, edition: 1 }).messages).toEqual([user("a")]);
});

test("another template's changes are grouped by its line", async () => {
  const other = chatml({ content: "{{ '!' if m.role == 'system' }}{{ m.content }}" });
  const space = workspace({ "rows.jsonl": lines([[user("a")], [system("b"), user("a")]]), "other.jinja": other });
  const { report } = await space.run({ against: space.path("other.jinja") });
  expect(report.against).toMatchObject({ changed: 1, causes: [{ line: 2, rows: 1, examples: [{ row: 2 }] }] });
});

test("a row that cannot be tokenized is not changed by the model's own template", async () => {
  const space = workspace({ "rows.jsonl": lines([[user("a\ud800")]]) });
  const { report } = await space.run({ against: space.path("model/chat_template.jinja") });
  expect([report.flagged, report.against.changed]).toEqual([1, 0]);
});
