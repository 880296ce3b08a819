import { chatml } from "../../src/checks/example.ts";
import { checkExpectations } from "../../src/checks/expect/profile.ts";
import { checkRecordedProfile } from "../../src/checks/golden/profile.ts";
import { untracedLosses } from "../../src/checks/traffic/untraced.ts";
import { check, record, render, scan } from "../../src/index.ts";
import { join } from "node:path";
import { expect, it } from "vitest";
import { asking, folderWith, user } from "../contract/models.js";
import { scratchFolder } from "../support/scratch.js";

const TEMPLATE = chatml({
  start: "{{ bos_token }}{{ 'Quick' if enable_thinking is false }}{{ 'Plain' if style == 'off' or style is false }}",
  content:
    "{{ m.content if m.content is string else m.content | map(attribute='text') | select('string') | join if m.content is iterable }}",
});

async function misread(yaml, { template = TEMPLATE, ...entry } = {}) {
  const models = { one: { source: folderWith(template), ...entry } };
  const files = { "chatgate.yaml": JSON.stringify({ models }), "chatgate/cases/mine.yaml": yaml };
  const config = join(scratchFolder(files), "chatgate.yaml");
  await record({ config, reason: "Test" });
  const [{ findings }] = (await check({ config })).models;
  return findings
    .filter(({ rule, status }) => rule === "case-misread" && status === "blocking")
    .map(({ message }) => message);
}

const passing = (variables) => `messages: [{role: user, content: Hi}]\nchat_template_kwargs: {${variables}}`;

it.each([
  [
    "- {role: user, content: 48213}",
    "messages[0].content is read as a number, which never reaches the prompt; put it in quotes",
  ],
  ["- {role: user, content: true}", "as a boolean"],
  ["- {role: user, content: [{type: text, text: 7}]}", "messages[0].content[0].text"],
  ["- {role: user, content: 0}", "as a number", { template: chatml({ content: "{{ m.content or '' }}" }) }],
  [passing("enable_thinkng: false"), 'did you mean "enable_thinking"?'],
  [passing("enableThinking: false"), 'did you mean "enable_thinking"?'],
  [passing("enable_thinking: off"), '"off" is read as text; write false'],
  [passing('enable_thinking: "False"'), "write false"],
  [passing("enable_thinking: yes"), "write true"],
  [passing(""), "the config is misread", { variables: { enable_thinking: "no" } }],
])("blocks %j", async (yaml, said, entry) => {
  expect(await misread(yaml, entry)).toEqual([expect.stringContaining(said)]);
});

it.each([
  ["a number that is printed", "- {role: user, content: 48213}", { template: chatml() }],
  ["another model's variables", passing("reasoning_effort: off, thinking: false")],
  ["both spellings", passing("enable_thinking: false, enabled_thinking: false")],
  ["a word that the template knows", passing("style: off")],
])("passes %s", async (_, yaml, entry) => expect(await misread(yaml, entry)).toEqual([]));

it("render names them", async () => {
  const remarks = [];
  const request = { ...asking(user(48213)), chat_template_kwargs: { enable_thinkng: false } };
  const lost = [];
  for await (const each of render(folderWith(TEMPLATE), [request], { remark: (text) => remarks.push(text) }))
    lost.push(...each.lost);
  expect(lost).toEqual(["messages[0].content"]);
  expect(remarks.join("\n")).toMatch(/put it in quotes\n.*did you mean/);
});

it("an audit finds a lost zero beside a number that is printed", () => {
  const textOf = ({ messages }) => messages.map(({ content }) => content || "").join();
  expect(untracedLosses(asking(user(5), user(0)), textOf)).toHaveLength(1);
  expect(untracedLosses(asking(user(5), user(1)), textOf)).toEqual([]);
});

it.each([
  ["m.content.split('\\n') | join('\\n')", "kept"],
  ["m.content | tojson", "kept"],
  ["m.content.rstrip('\\n') ~ '\\n'", "trimmed"],
  ["m.content.lstrip()", "trimmed"],
])("outer whitespace under %s is %s", async (code, value) => {
  const { models } = await scan(folderWith(chatml({ content: `{{ ${code} }}` })));
  expect(models[0].profile.outer_whitespace).toBe(value);
});

it("a value that is now measured more exactly is new to an older lock", () => {
  const [trimmed, kept] = [{ outer_whitespace: "trimmed" }, { outer_whitespace: "kept" }];
  expect(checkRecordedProfile({ profile: trimmed, edition: 1 }, kept, {})).toMatchObject([{ since: 2 }]);
  expect(checkExpectations(trimmed, { profile: kept, examples: {} }, trimmed)).toMatchObject([{ since: 2 }]);
  expect(checkRecordedProfile({ profile: kept, edition: 1 }, trimmed, {})).toMatchObject([{ since: 1 }]);
});
