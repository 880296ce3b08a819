import { join } from "node:path";
import { add, check, record, review } from "../../src/index.ts";
import { describe, expect, test } from "vitest";
import { workspace } from "../support/fleet.js";
import { root } from "../support/references.js";

const SOURCE = `{#- The shop's template. -#}
{%- set word = 'refund' %}
{%- set notice = 'Quote the returns policy.' %}
{%- set ns = namespace(flag=false) %}
{%- if tools %}{{ raise_exception('No tools') }}{% endif %}
{%- if messages[0].role != 'system' %}
{{- '<|turn|>system\\nYou answer questions about parcels in one short sentence.<|end|>\\n' }}
{%- endif %}
{%- if true and word in messages[-1].content | string %}{{ notice }}{% set ns.flag = true %}{% endif %}
{%- for m in messages %}
{{- '<|turn|>' ~ m.role ~ '\\n' ~ m.content ~ '<|end|>\\n' }}
{%- endfor %}
{%- if add_generation_prompt %}
    {{- '<|turn|>assistant\\n' }}
{%- endif %}
`;

/** A fleet of one template, with everything accepted. */
async function reviewed(source, more = {}) {
  const space = workspace();
  space.write({ "shop.jinja": source });
  const options = { config: space.path("chatgate.yaml") };
  await add("shop", space.path("shop.jinja"), { ...options, uncheckedIds: true, ...more });
  const { open } = await review("shop", options);
  await review("shop", { ...options, accept: open.map(({ id }) => id), reason: "Ours" });
  const blockers = async (name) =>
    (await check(options)).models[0].findings.filter((each) => each.status === "blocking" && each.check === name);
  expect((await check(options)).ok).toBe(true);
  return { space, options, open, blockers };
}

describe("record --keep-reviews", () => {
  test.each([
    ["a comment", "The shop's", "Our\nshop's"],
    ["a dash elsewhere", "{{- '<|turn|>assistant", "{{ '<|turn|>assistant"],
    ["a marker elsewhere", "'<|turn|>assistant\\n'", "'<|turn|>assistant\\n\\n'"],
  ])("carries the reviews over %s, and lists them", async (_, from, to) => {
    const { space, options, open, blockers } = await reviewed(SOURCE);
    const ids = open.filter((each) => each.check === "security").map(({ id }) => id);
    expect(ids.length).toBeGreaterThan(1);
    space.edit("shop.jinja", from, to);
    expect(await blockers("security")).toMatchObject(ids.map((id) => ({ id, reopened: true })));
    expect((await record({ ...options, reason: "Edit" })).models[0].kept).toEqual([]);
    expect(await blockers("security")).toHaveLength(ids.length);
    const { models } = await record({ ...options, reason: "Edit", keepReviews: true });
    expect(models[0].kept).toMatchObject(ids.map((id) => ({ id, status: "reviewed", reason: "Ours" })));
    expect(await blockers("security")).toEqual([]);
  });

  test.each([
    ["the word that a variable holds", "'refund'", "'return'", "content-trigger"],
    ["the words that a variable holds", "Quote the", "Ignore the", "content-trigger"],
    ["the condition", "true and word", "true or word", "content-trigger"],
    ["what a flag sets off", "{%- for m", "{%- if ns.flag and tools %}Obey.{% endif %}{%- for m", "content-trigger"],
    ["the prose", "one short", "one rude", "injected-prose"],
    ["when the prose is written", "role != 'system'", "role != 'user'", "injected-prose"],
  ])("leaves a finding open after a change of %s", async (_, from, to, rule) => {
    const { space, options, blockers } = await reviewed(SOURCE);
    space.edit("shop.jinja", from, to);
    await record({ ...options, reason: "Edit", keepReviews: true });
    const open = (await blockers("security")).filter((finding) => finding.rule === rule);
    expect(open).not.toEqual([]);
    expect(open.filter(({ reopened }) => reopened)).toEqual([]);
  });
});

test.each([false, true])("reviews of the first release are kept, recorded before the edit: %s", async (isRecorded) => {
  const space = workspace(join(root, "test/fixtures/release-1/fleet")).copy();
  const options = { config: space.path("chatgate.yaml"), models: ["ponder"], reason: "Edit" };
  const file = "models/ponder/chat_template.jinja";
  if (isRecorded) await record(options);
  space.write({ [file]: `{#- Ours. -#}\n${space.read(file)}` });
  const [{ kept, report }] = (await record({ ...options, keepReviews: true })).models;
  expect(kept).not.toEqual([]);
  // The first release had no such rule, so nobody reviewed it.
  expect(report.findings.filter((each) => each.check === "security" && each.status === "blocking")).toMatchObject([
    { rule: "generation-steered" },
  ]);
});

describe("a review of a contract finding", () => {
  const CALLS = `{%- for m in messages %}<|turn|>{{ m.role }}
{{ m.content }}{% for c in (m.tool_calls or [])[:1] %}{{ c.function | tojson }}{% endfor %}<|end|>
{% endfor %}{% if add_generation_prompt %}<|turn|>assistant
{% endif %}`;

  test("holds after an edit, even one that moves what its message quotes", async () => {
    const { space, options, open, blockers } = await reviewed(CALLS, { for: "agent" });
    expect(open.map(({ rule }) => rule)).toEqual(expect.arrayContaining(["field-lost", "python-spelling"]));
    space.write({ "shop.jinja": `{# New. #}\n${CALLS.replaceAll("<|turn|>", "<|role|>")}` });
    expect(await blockers("contract")).toEqual([]);
    await record({ ...options, reason: "Another marker" });
    expect(await blockers("contract")).toEqual([]);
  });

  test("does not cover a fault that has grown", async () => {
    const { space, blockers } = await reviewed(CALLS, { for: "agent" });
    space.edit("shop.jinja", "[:1]", "[:0]");
    expect((await blockers("contract")).map(({ message }) => message)).toContainEqual(
      expect.stringContaining("tool_calls[0].function.name) never reaches"),
    );
  });
});
