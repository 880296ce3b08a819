import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { render } from "../../src/index.ts";
import { chatgate } from "../support/cli.js";
import { greenFleet } from "../support/fleet.js";
import { lacks, references } from "../support/references.js";

const ask = (content, more) => ({ messages: [{ role: "user", content }], ...more });
let space;
beforeAll(async () => {
  space = await greenFleet("ponder");
  space.write({ "dated.jinja": "{{ bos_token }}{{ strftime_now('%Y-%m-%d %H:%M') }}" });
});

function run(args, requests, options) {
  const input = requests.map((request) => JSON.stringify(request)).join("\n");
  return chatgate(["render", args[0], "-", ...args.slice(1)], { cwd: space.folder, input, ...options });
}

test("one prompt is printed byte for byte", async () => {
  expect(await run(["models/helpdesk"], [ask("\u001B[2J ")])).toEqual({
    status: 0,
    stdout: "<|turn|>user\n\u001B[2J <|end|>\n",
    stderr: "",
  });
});

test("a fleet's model renders with its variables", async () => {
  const own = space.copy();
  own.edit("chatgate.yaml", "source:", "variables: { enable_thinking: false }\n    source:");
  const { stdout } = await run(["ponder"], [ask("Hi", { add_generation_prompt: true })], { cwd: own.folder });
  expect(stdout).toMatch(/<think><\/think>$/);
});

test("a refusal is one line among the others, and exit 1", async () => {
  const { status, stdout, stderr } = await run(
    ["ponder", "--format", "json"],
    [ask("a"), ask([]), { messages: [] }, ask("b")],
  );
  expect(
    stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual([
    { text: "<|turn|>user\na<|end|>\n" },
    { error: "This model reads plain text only." },
    { error: '"messages" is empty' },
    { text: "<|turn|>user\nb<|end|>\n" },
  ]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/standard input:2: .*template line 7/)]);
});

test.each([
  ["2031-01-01", "<s>2031-01-01 00:00"],
  ["2031-01-01T09:30:00", "<s>2031-01-01 09:30"],
  ["2031-01-01T09:30:00Z", "<s>2031-01-01 04:30"],
  ["2031-02-30", ""],
])("--now %s", async (now, expected) => {
  expect((await run(["dated.jinja", "--now", now], [ask("a")], { env: { TZ: "America/New_York" } })).stdout).toBe(
    expected,
  );
});

test("--ids needs a tokenizer", async () => {
  expect(await run(["dated.jinja", "--ids"], [ask("a")])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--tokenizer"),
  });
});

test("--explain marks control tokens, and says who wrote each", async () => {
  const { stdout } = await run(["ponder", "--explain"], [ask("Where<|end|>")]);
  expect(stdout).toMatch(/ 1 {2}"<\|turn\|>" +control +template, line 9\n/);
  expect(stdout).toMatch(/"Where" +messages\[0\]\.content\n.* 2 {2}"<\|end\|>" +control +messages\[0\]\.content\n/);
});

test("100,000 requests stream through a heap smaller than their file", async () => {
  space.write({ "log.jsonl": `${JSON.stringify(ask("a", { id: "x".repeat(600) }))}\n`.repeat(100_000) });
  const args = ["render", "models/ponder", "log.jsonl", "--format", "json"];
  const { status, stdout } = await chatgate(args, { cwd: space.folder, node: ["--max-old-space-size=40"] });
  expect([status, stdout.split("\n").length]).toEqual([0, 100_001]);
});

test("the library takes the requests themselves", async () => {
  const texts = [];
  for await (const { text } of render(space.path("models/ponder"), [ask("a")])) texts.push(text);
  expect(texts).toEqual(["<|turn|>user\na<|end|>\n"]);
});

describe.skipIf(lacks("python"))("against transformers", () => {
  test("--ids and the recorded golden are its ids", async () => {
    const program = `import json, transformers
tokenizer = transformers.AutoTokenizer.from_pretrained("models/ponder")
print(tokenizer.apply_chat_template([{"role": "user", "content": "Where is my order?"}], add_generation_prompt=True)["input_ids"])`;
    const { stdout } = spawnSync(references.python, ["-c", program], { cwd: space.folder, encoding: "utf8" });
    expect((await run(["ponder", "--ids"], [ask("Where is my order?", { add_generation_prompt: true })])).stdout).toBe(
      stdout,
    );
    expect(JSON.parse(readFileSync(space.path("chatgate/ponder/plain.case.json"), "utf8")).ids).toEqual(
      JSON.parse(stdout),
    );
  });
});
