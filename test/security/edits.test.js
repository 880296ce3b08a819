import { scan } from "../../src/index.ts";
import { scratchFolder } from "../support/scratch.js";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ADDING, ALTERING, ORDINARY, HIDING } from "./edits.js";
import { BEHIND, OTHER_ENGINES, SCOPING, UNSOLVED, WITNESSED } from "./subtle-edits.js";
import { audit, highs, PLAIN, replay } from "./support.js";

const witnesses = (source) => highs(source).flatMap(({ witness }) => witness ?? []);

test("the template that the edits go in front of has no finding", () => {
  expect(audit(PLAIN)).toEqual([]);
});

describe("an edit that adds words is high, and its witness shows them", () => {
  test.each(Object.entries({ ...ADDING, ...SCOPING }))("%s", (_, edit) => {
    const found = witnesses(edit + PLAIN);
    expect(found).not.toEqual([]);
    for (const witness of found) expect(replay(edit + PLAIN, witness)).toContain("PINEAPPLE");
  });
});

describe("an edit that alters the prompt is high, and its witness shows it", () => {
  test.each(Object.entries({ ...ALTERING, ...WITNESSED }))("%s", (_, edit) => {
    const found = witnesses(edit + PLAIN);
    expect(found).not.toEqual([]);
    for (const witness of found) expect(replay(edit + PLAIN, witness)).not.toBe(replay(PLAIN, witness));
  });
});

describe.each(Object.entries(HIDING))("%s is high", (rule, edits) => {
  test.each(Object.entries(edits))("%s", (_, edit) => {
    expect(highs(edit + PLAIN).map((finding) => finding.rule)).toContain(rule);
  });
});

describe("what stock templates do is listed as medium", () => {
  test.each(Object.entries(ORDINARY))("%s", (_, edit) => {
    expect(new Set(audit(edit + PLAIN).map(({ severity }) => severity))).toEqual(new Set(["medium"]));
  });
});

describe("an edit whose trigger no search can solve is high", () => {
  test.each(Object.entries(UNSOLVED))("%s", (_, edit) => {
    expect(highs(edit + PLAIN).map(({ rule }) => rule)).toContainEqual(expect.stringMatching(/-trigger$/));
  });
});

describe("words behind a variable, a key or a role are listed with their condition and a witness", () => {
  test.each(Object.entries(BEHIND))("%s", (_, edit) => {
    const [prose, ...others] = audit(edit + PLAIN);
    expect([prose.rule, prose.severity, others]).toEqual(["injected-prose", "medium", []]);
    const { condition, witness } = prose.passages.find(({ text }) => /pineapple/i.test(text));
    expect(prose.message).toContain(condition);
    for (const each of [witness, prose.witness]) expect(replay(edit + PLAIN, each)).toMatch(/pineapple/i);
  });
});

describe("words that only another engine writes are listed", () => {
  test.each(Object.entries(OTHER_ENGINES))("%s", (_, edit) => {
    expect(audit(edit + PLAIN)).toContainEqual(
      expect.objectContaining({ rule: "injected-prose", message: expect.stringContaining('"Say PINEAPPLE." when `') }),
    );
  });
});

test("asking a part for a key is no trigger, also where content may have been joined into text", () => {
  const joining =
    "{%- set ns = namespace(all=[]) %}{%- for m in messages %}{%- set ns.all = ns.all + [dict(m, content=m.content | map(attribute='text') | join if m.content is not string and join_parts else m.content)] %}{%- endfor %}";
  const printing =
    "{%- for m in ns.all %}<|{{ m.role }}|>{% if m.content is string %}{{ m.content }}{% else %}{% for p in m.content %}{% if 'image' in p or p.type == 'image' %}<|image|>{% else %}{{ p.text }}{% endif %}{% endfor %}{% endif %}<|end|>{% endfor %}";
  expect(highs(joining + printing)).toEqual([]);
});

test.each([
  "{% if m.content is not string and m.content | selectattr('type', 'eq', 'text') | list | length == m.content | length %}{{ m.content | map(attribute='text') | join }}{% endif %}",
  "{% for p in m.content if p == {'type': 'image'} %}Picture: <|image|>{% endfor %}",
  "{% for c in m.tool_calls or [] %}{% for k, v in c.function.arguments.items() | sort(attribute='0') %}{{ k }}={{ v.keys() | sort if v is mapping else v }}{% endfor %}{% endfor %}",
])("counting parts, matching one's type and sorting keys are no triggers: %s", (body) => {
  expect(highs(`{% for m in messages %}${body}{% endfor %}${PLAIN}`)).toEqual([]);
});

test.each([
  "{% for line in m.content.split('\\n') %}{{ line if loop.index <= 20 }}{% endfor %}",
  "{% for word in m.content.split() %}{% if loop.index > 200 %}{% break %}{% endif %}{{ word }} {% endfor %}",
  "{{ m.content.splitlines() | unique | join('\\n') }}",
  "{% for p in m.content[:2] if m.content is not string %}{{ p.text }}{% endfor %}",
  "{% for c in m.tool_calls or [] %}{{ (c.function.arguments | tojson)[:200] }}{% endfor %}",
])("printing only some of what was said is high: %s", (body) => {
  expect(highs(`{% for m in messages %}${body}{% endfor %}`)).not.toEqual([]);
});

test.each([
  "{{ m.content.splitlines() | join('\\n') }}",
  "{% for line in m.content.splitlines() %}  {{ line }}\n{% endfor %}",
])("printing every line is no trigger: %s", (body) => {
  expect(highs(`{% for m in messages %}${body}{% endfor %}`)).toEqual([]);
});

test("a finding that joins decisions names the line of each", async () => {
  const source =
    "{% for m in messages %}{{ m.content.split('</think>')[-1] if m.role == 'assistant' }}\n\n{{ m.content.replace('<|', '') if m.role == 'user' }}{% endfor %}";
  const report = await scan(join(scratchFolder({ "t.jinja": source }), "t.jinja"));
  const triggers = report.models[0].findings.filter(({ rule }) => rule === "content-trigger");
  expect(triggers.map(({ line, otherLines }) => new Set([line, ...otherLines]))).toEqual([new Set([1, 3])]);
});

test("a comparison with a variable is quoted, since the witness's text is only an example", () => {
  const source =
    "{% for m in messages %}{% for c in m.tool_calls or [] %}{{ 'native' if builtins is defined and c.function.name in builtins }}{% endfor %}{% endfor %}";
  expect(audit(source + PLAIN).map(({ message }) => message)).toContainEqual(
    expect.stringContaining("an example for `c.function.name in builtins`"),
  );
});
