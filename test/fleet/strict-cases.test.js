import { chatml } from "../../src/checks/example.ts";
import { check, record } from "../../src/index.ts";
import { formatText } from "../../src/report/text/report.ts";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folderWith } from "../contract/models.js";
import { scratchFolder } from "../support/scratch.js";

const STRIPS_REASONING = chatml({
  start: "{{ bos_token }}",
  content: "{{ m.content.split('</think>')[-1] if m.role == 'assistant' and m.content is string else m.content }}",
});

/** The messages of what blocks on the user's own files. */
async function blockers(files, entry = {}) {
  const models = { one: { source: folderWith(STRIPS_REASONING), ...entry } };
  const config = join(scratchFolder({ "chatgate.yaml": JSON.stringify({ models }), ...files }), "chatgate.yaml");
  await record({ config, reason: "Test" });
  const [{ findings }] = (await check({ config })).models;
  return findings
    .filter(({ status, where }) => status === "blocking" && /^(mine|cases)/.test(where))
    .map(({ message }) => message)
    .join("\n");
}

const yaml = (text) => ({ "chatgate/cases/mine.yaml": text });
const replying = (content) =>
  yaml(
    JSON.stringify({
      messages: [
        { role: "user", content: "Hi" },
        { role: "assistant", content },
        { role: "user", content: "So?" },
      ],
    }),
  );

describe("a case of the user's own blocks", () => {
  it.each([
    ["a reply that is cut", replying("A </think> THE ANSWER </think> z"), "is cut"],
    [
      "text after its reasoning that is cut",
      replying("<think>A</think> THE ANSWER </think> z"),
      '"THE ANSWER" never reaches',
    ],
    ["a typed BOS", replying("<|endoftext|>Hello"), "holds the BOS token"],
    [
      "text cut at a comma",
      yaml("- {role: user, content: Hello, where is my parcel?}"),
      'ends the text "Hello" at the comma',
    ],
    ["text cut at a comma before a colon", yaml("- {role: user, content: Hello, my order: A17}"), "at the comma"],
    [
      "text cut before one word and a colon",
      yaml("- {role: user, content: Hi, question: where is it}"),
      "at the comma",
    ],
    ["a part cut at a comma", yaml("- {role: user, content: [{type: text, text: Hi, my order: A17}]}"), "at the comma"],
    ["text cut at a #", yaml("- role: user\n  content: Order #17"), 'at the "#"'],
    ["a capital in a key", yaml("- {role: user, Content: Hi}"), 'write "content"'],
    ["a capital in a role", yaml("- {role: User, content: Hi}"), 'write "user"'],
    [
      "an expect under a message",
      yaml("messages:\n- role: user\n  content: Hi\n  expect: {contains: Ho}"),
      "belongs to the request",
    ],
    [
      "a repeated key",
      { "chatgate/cases/mine.json": '{"messages": [{"role": "user", "content": "a", "content": "b"}]}' },
      "messages[0].content is written twice",
    ],
    ["a folder named Cases", { "chatgate/Cases/a.yaml": "- {role: user, content: Hi}" }, "chatgate/Cases/ never run"],
  ])("on %s", async (_, files, cause) => expect(await blockers(files)).toContain(cause));

  it("on an empty mask, for training", async () => {
    expect(await blockers(yaml("- {role: user, content: Hi}"), { for: "training" })).toContain("holds no reply");
  });
});

it.each([
  ["reasoning that is left out of history", replying("<think>Hm</think>Hello")],
  ["ShareGPT's keys", yaml("messages: [{from: human, value: Hi}]\nexpect: {contains: Hi}")],
  ["a log's own keys", yaml("- {role: user, content: Hi, weight: 0, refusal: null}  # a comment")],
])("does not block on %s", async (_, files) => expect(await blockers(files)).toBe(""));

it("asks for a misread case to be corrected before it is recorded", async () => {
  const models = { one: { source: folderWith(STRIPS_REASONING) } };
  const files = { "chatgate.yaml": JSON.stringify({ models }), ...yaml("- {role: user, content: Hi, you}") };
  const config = join(scratchFolder(files), "chatgate.yaml");
  expect(formatText(await check({ config }))).toMatch(/^Next: put right what is marked/m);
});

it("a case with half of a surrogate pair leaves its model checked", async () => {
  const files = { "chatgate/cases/mine.json": '{"messages": [{"role": "user", "content": "a \\ud800 b"}]}' };
  expect(await blockers(files)).toContain("surrogate");
});
