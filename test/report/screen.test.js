import { add, check, diff, scan } from "../../src/index.ts";
import { formatHtml } from "../../src/report/html/page.ts";
import { formatAdded } from "../../src/report/text/changes.ts";
import { formatDiffText } from "../../src/report/text/diff.ts";
import { formatText } from "../../src/report/text/report.ts";
import { writeFileSync } from "node:fs";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { corpusPath, corpusText } from "../support/corpus.js";
import { workspace } from "../support/fleet.js";
import { lacks } from "../support/references.js";
import { finding, fleet, model } from "./reports.js";

const linesOf = (text) => text.trimEnd().split("\n");
const rowsOf = (text) => linesOf(text).reduce((sum, line) => sum + Math.max(1, Math.ceil(stringWidth(line) / 120)), 0);

function sources(files) {
  const space = workspace();
  space.write(files);
  return Object.keys(files).map(space.path);
}

describe.skipIf(lacks("corpus"))("one screen", () => {
  test.each(["lcpp--Qwen-Qwen3-0.6B.jinja", "lcpp--openai-gpt-oss-120b.jinja"])("holds %s", async (name) => {
    const space = workspace();
    const source = corpusText("templates", name);
    space.write({ "a.jinja": source });
    const options = { config: space.path("chatgate.yaml"), for: ["agent", "training"], uncheckedIds: true };
    const scanned = formatText(await scan(corpusPath("templates", name), options));
    const added = formatAdded(await add("a", space.path("a.jinja"), options), {});
    writeFileSync(space.path("a.jinja"), `!${source}`);
    const checked = formatText(await check(options));
    expect(rowsOf(scanned)).toBeLessThanOrEqual(40);
    expect(Math.max(rowsOf(added), rowsOf(checked))).toBeLessThanOrEqual(30);
    expect(linesOf(checked)[0]).toBe("✗ 1 model fails: the edit on line 1 of the default template changes the prompt");
    for (const text of [scanned, added, checked]) {
      expect(linesOf(text).at(-1)).toMatch(/^Next: .*`chatgate /);
      expect(text).not.toContain("../..");
    }
  });
});

test.each([1, 12, 200])("each of %i blockers is named or counted", (count) => {
  const findings = Array.from({ length: count }, (_, index) =>
    finding({ message: `fault ${index} ${"宽".repeat(300)}` }),
  );
  const text = formatText(fleet(model({ findings }), ...Array.from({ length: 40 }, () => model())));
  const named = text.match(/^ {2}✗ fault/gm).length;
  expect(named + Number(/(\d+) more blockers/.exec(text)?.[1] ?? 0)).toBe(count);
  expect(rowsOf(text)).toBeLessThanOrEqual(30);
  expect(formatText(fleet(model({ findings })), { verbose: true }).match(/^ {2}✗ fault/gm)).toHaveLength(count);
});

test("reviews that merely reopened take one line", () => {
  const findings = ["a", "b", "c"].map((id) => finding({ id, reopened: true }));
  const text = formatText(fleet(model({ findings })));
  expect(text).toContain("3 reviews reopened");
  expect(text).not.toContain(findings[0].message);
  expect(linesOf(text).at(-1)).toContain("chatgate record helpdesk --keep-reviews");
});

test("a witness reads as a conversation, with its tools, variables and clock", () => {
  const request = {
    messages: [
      { role: "user", content: "<b>Hi</b>\n" },
      { role: "assistant", content: null, tool_calls: [{ function: { name: "find", arguments: { id: 1 } } }] },
    ],
    tools: [{ type: "function", function: { name: "find", parameters: { properties: { id: {} } } } }],
    chat_template_kwargs: { mode: "fast" },
  };
  const witness = { request, now: "2031-01-01T00:00:00", effect: "" };
  expect(formatText(fleet(model({ findings: [finding({ witness })] })))).toContain(`    Witness: user: "<b>Hi</b>\\n"
             assistant: null, calls find({"id":1})
             with the clock at 2031-01-01T00:00:00; mode="fast"; tools find(id)
`);
});

test.each([
  ["{{ m.content }}", "python-spelling"],
  ["{{ m.content | tojson }}", "field-escaped"],
])("the repair of %s, carried out as written, clears %s", async (printed, rule) => {
  const source = `{% for m in messages %}<|{{ m.role }}|>\n${printed}<|end|>{% endfor %}`;
  const faultOf = async (text) =>
    (await scan(sources({ "a.jinja": text }))).models[0].findings.find((each) => each.rule === rule);
  const { repair, id } = await faultOf(source);
  const [, written, old] = /^On line 2, write `(.+)` in place of `(.+)`\.$/.exec(repair);
  expect((await faultOf(source.replace(old, () => written)))?.id).not.toBe(id);
});

test.each(['{{ "a }}', "{# a", "{% raw %}a", "{{ a) }}", "{{ ? }}"])(
  "%s has a page, and can be compared",
  async (text) => {
    const [sound, broken] = sources({ "a.jinja": "{{ messages[0].content }}", "b.jinja": text });
    expect(formatHtml(await scan(broken, { evidence: true }))).toContain("does not parse");
    expect(formatHtml(await diff(sound, broken, { evidence: true }))).toContain("Behaviour differs");
  },
);

test("diff tells a change of masks alone, and only that", async () => {
  const masking = (reply) =>
    `{% for m in messages %}<|{{ m.role }}|>{% if m.role == 'assistant' %}${reply}{% else %}{{ m.content }}<|end|>{% endif %}{% endfor %}`;
  const marked = (text) => `{% generation %}${text}{% endgeneration %}`;
  const [whole, short, split] = sources({
    "whole.jinja": masking(marked("{{ m.content }}<|end|>")),
    "short.jinja": masking(`${marked("{{ m.content }}")}<|end|>`),
    "split.jinja": masking(marked("{{ m.content }}") + marked("<|end|>")),
  });
  const report = await diff(whole, short);
  expect(report).toMatchObject({ ok: false, text: [], ids: [] });
  expect(formatDiffText(report)).toMatch(/the mask no longer covers "<\|end\|>"[^]*assistant: "/);
  expect((await diff(whole, split)).masks).toBeUndefined();
});
