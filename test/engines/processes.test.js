import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { EnginePool } from "../../src/engines/pool.ts";
import { bareModel } from "../support/bare-model.js";
import { lacks, references } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { prompt, runOn, subjectOf, user } from "./model.js";

const requestsOf = (...words) => Object.fromEntries(words.map((word) => [word, prompt(user(word))]));
const moduleOf = (source) => ({ type: "module", path: join(scratchFolder({ "ids.mjs": source }), "ids.mjs") });
const resultsOf = async (settings, template, ...words) => [
  ...(await runOn(settings, subjectOf(bareModel(template), requestsOf(...words)))).results.values(),
];

describe("an engine that misbehaves", () => {
  const loop = "{% for _ in range(99999) %}";
  const slow = `{% if messages[0].content == 'hang' %}${loop.repeat(3)}${"{% endfor %}".repeat(3)}{% endif %}ok`;

  it.for(["huggingface-jinja", ...(lacks("python") ? [] : ["jinja2", "minijinja"])])(
    "is stopped at its time limit, and %s then answers the next case",
    async (type) => {
      const settings = { type, python: references.python, timeoutSeconds: 2 };
      expect(await resultsOf(settings, slow, "hang", "next")).toEqual([
        { status: "crashed", message: "gave no answer within 2 s" },
        { status: "rendered", text: "ok" },
      ]);
    },
  );

  it.skipIf(lacks("python") || process.platform !== "linux")("is stopped at its memory limit", async () => {
    const results = await resultsOf(
      { type: "jinja2", python: references.python },
      "{{ messages[0].content * 2**33 }}",
      "a",
    );
    expect(results).toEqual([{ status: "crashed", message: "passed its memory limit" }]);
  });

  it("is not started again and again", async () => {
    const results = await resultsOf(moduleOf("export default () => process.exit(3);"), "", "a", "b", "c", "d");
    expect(results).toEqual(Array.from({ length: 4 }, () => ({ status: "crashed", message: "exited with code 3" })));
  });
});

describe("a module", () => {
  it("may print, skip, throw and give typed arrays, but not nonsense", async () => {
    const source = `export default ({ messages: [{ content }] }) => {
      console.log("[9]");
      if (content === "throw") throw new Error("no");
      return { typed: new BigInt64Array([1n, 2n]), skip: { skip: "not mine" }, nonsense: [1.5] }[content];
    };`;
    expect(await resultsOf(moduleOf(source), "", "typed", "skip", "throw", "nonsense")).toEqual([
      { status: "rendered", ids: [1, 2] },
      { status: "skipped", message: "not mine" },
      { status: "refused", message: "no" },
      { status: "crashed", message: expect.stringContaining('answered "[1.5]"') },
    ]);
  });

  it("has one process for all the models of a run", async () => {
    const pool = new EnginePool();
    const settings = { name: "app", ...moduleOf("export default () => [process.pid];") };
    const cases = [{ name: "a", request: prompt(user("a")), now: new Date() }];
    const [first, second] = await Promise.all(["x", "y"].map((text) => pool.run(settings, bareModel(text), cases)));
    await pool.close();
    expect(first.results.get("a")).toMatchObject({ status: "rendered", ids: second.results.get("a").ids });
  });
});

it.for([
  ["too few lines", "console.log('[1]')", /exited with code 0, after 1 answers/],
  ["too many lines", "console.log('[1]\\n[2]\\n[3]')", /more lines than its 2 requests/],
  ["a line that is not JSON", "console.log('Loading')", /answered "Loading"/],
  ["a failure after its answers", "console.log('[1]\\n[2]'); process.exitCode = 4", /exited with code 4/],
])("a command fails the run with %s", async ([, script, message]) => {
  const settings = { type: "command", command: [process.execPath, "-e", script], directory: scratchFolder() };
  await expect(resultsOf(settings, "", "a", "b")).rejects.toThrow(message);
});
