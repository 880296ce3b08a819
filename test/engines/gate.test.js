import { createHash } from "node:crypto";
// The engines as a user meets them: through the command.
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { stringifyJson } from "../../src/chat/json.ts";
import { corpusModel, corpusText } from "../support/corpus.js";
import { workspace } from "../support/fleet.js";
import { startLlamaServer, tinyGguf } from "../support/llama-server.js";
import { lacks } from "../support/references.js";
import { called, modelFolder, TEMPLATE } from "./model.js";

const config = (model, fleet = {}) => ({
  "chatgate.yaml": JSON.stringify({
    version: 1,
    warn: ["contract", "portability", "parity"],
    ...fleet,
    models: { m: model },
  }),
});
const ofCheck = ({ findings }, check) => findings.filter((each) => each.check === check && each.status !== "note");

async function recorded(files) {
  const space = workspace();
  space.write(files);
  await space.succeed("record", "--reason", "First");
  return space;
}

describe.skipIf(lacks("corpus", "tokenizers"))("Qwen3 on huggingface-jinja", () => {
  it("loses a float's .0, and fails on a filter that leaves the goldens alone", async () => {
    const model = workspace(corpusModel("qwen3"));
    const space = await recorded(config({ source: model.folder }, { engines: ["huggingface-jinja"] }));
    const before = await space.check();
    expect(ofCheck(before, "portability")).toEqual([]);
    expect(ofCheck(before, "parity")).toMatchObject([
      { where: "float_arguments", message: expect.stringContaining("1.0 becomes 1"), known: true },
    ]);

    const line = "{%- set messages = messages | reject('none') | list %}\n";
    model.write({ "chat_template.jinja": line + corpusText("templates", "trl--qwen3.jinja") });
    const after = await space.check();
    expect(ofCheck(after, "golden")).toEqual([]);
    expect(ofCheck(after, "portability")).toMatchObject([{ line: 1, rule: "missing-filter" }]);
    expect(ofCheck(after, "parity")).toMatchObject([{ line: 1, cause: ofCheck(after, "portability")[0].cause }]);
  });
});

describe.skipIf(lacks("corpus", "python", "llamaServer"))("llama-server", () => {
  it("blocks on a difference until it is accepted, and again when it moves", async () => {
    const key = "sk-0123456789abcdef";
    vi.stubEnv("SERVER_KEY", key);
    const source = modelFolder();
    async function serving(template) {
      const { url, stop } = await startLlamaServer({
        template,
        tokenizer: source,
        pre: "gpt-2",
        addBos: true,
        apiKey: key,
      });
      onTestFinished(stop);
      return config({ source, engines: [{ type: "llama-server", url, key_env: "SERVER_KEY" }] });
    }
    const space = await recorded({
      ...(await serving(TEMPLATE)),
      "chatgate/cases/kilo.json": stringifyJson(called('{"kg": 1.0}')),
    });
    await space.succeed("review", "m", "--all", "--reason", "Read");
    const kilo = ({ findings }) => findings.filter(({ where }) => where === "kilo");
    expect(kilo(await space.check())).toMatchObject([{ check: "golden", rule: "token-mismatch", status: "blocking" }]);

    await space.succeed("record", "--engine", "llama-server", "--reason", "It prints 1");
    const accepted = await space.check();
    expect(accepted.blocking).toEqual([]);
    expect(kilo(accepted)).toMatchObject([
      { rule: "accepted-difference", message: expect.stringContaining("It prints 1") },
    ]);
    expect(JSON.stringify([accepted, space.snapshot()])).not.toContain(key);

    space.write(await serving(TEMPLATE.replace("call.function.name +", "call.function.name + ' ' +")));
    expect(kilo(await space.check())).toMatchObject([
      { status: "blocking", message: expect.stringContaining("has moved") },
    ]);
  });

  it("gives its ids to a GGUF whose pre-tokenizer is unknown, and notes where its prompt is not the template's", async () => {
    const { url, gguf, stop } = await startLlamaServer({ gguf: tinyGguf({ template: TEMPLATE, pre: "superbpe" }) });
    onTestFinished(stop);
    const space = await recorded(config({ source: gguf, ids: "unchecked" }));
    space.write(config({ source: gguf, engines: [{ type: "llama-server", url }] }));
    expect((await space.check()).blocking).toContainEqual(
      expect.objectContaining({ where: "plain", rule: "golden-missing" }),
    );

    await space.succeed("record", "--reason", "With ids");
    const { findings } = await space.check();
    expect(findings.filter(({ where }) => where === "plain")).toEqual([]);
    expect(findings).toContainEqual(
      expect.objectContaining({ where: "float_arguments", rule: "engine-text", status: "note" }),
    );
  });
});

describe.skipIf(lacks("corpus"))("the gate", () => {
  it("fails a wrapper that builds its own lines at token 0", async () => {
    const wrapper = `export default ({ messages }) =>
      Buffer.from(messages.map(({ role, content }) => role + ": " + content).join("\\n"));`;
    const files = config({ source: modelFolder(), engines: [{ type: "module", path: "app.mjs" }] });
    const { status, blocking } = await (await recorded({ ...files, "app.mjs": wrapper })).check();
    expect(status).toBe(1);
    expect(blocking.find(({ where }) => where === "plain")).toMatchObject({
      check: "golden",
      message: expect.stringMatching(/^token 0: /),
    });
  });

  it("holds a model with no template to its renderer's ids", async () => {
    const app = (first) => ({ "app.mjs": `export default ({ messages }) => [${first}, messages.length];` });
    const model = { renderer: { version: "1" }, engines: [{ type: "module", path: "app.mjs" }] };
    const space = await recorded({ ...config(model), ...app(7) });
    expect((await space.check()).status).toBe(0);
    space.write(app(8));
    expect(await space.check()).toMatchObject({ status: 1, rules: ["token-mismatch"] });
  });

  it("does not take a Git LFS pointer for a renderer's file", async () => {
    const model = { renderer: { files: ["rules.dat"] }, engines: [{ type: "module", path: "app.mjs" }] };
    const space = await recorded({ ...config(model), "app.mjs": "export default () => [7];", "rules.dat": "rules" });
    const hash = createHash("sha256").update("rules").digest("hex");
    space.write({ "rules.dat": `version https://git-lfs.github.com/spec/v1\noid sha256:${hash}\nsize 5\n` });
    expect(await space.check()).toMatchObject({ status: 1, rules: ["file-changed"] });
  });

  it("exits 2 for a missing engine, with the command that installs it", async () => {
    const space = await recorded(config({ source: modelFolder() }));
    space.write(config({ source: modelFolder() }, { engines: ["minijinja"], python: "./no/python" }));
    expect(await space.check()).toMatchObject({ status: 2, error: expect.stringContaining("pip install minijinja") });
  });

  it("gives no engine a template that reaches outside its sandbox", async () => {
    const source = modelFolder(`{% if false %}{{ ''.__class__ }}{% endif %}${TEMPLATE}`);
    const { engines, skipped } = await (await recorded(config({ source }, { engines: ["huggingface-jinja"] }))).check();
    expect(engines).toEqual([]);
    expect(skipped).toContainEqual(
      expect.objectContaining({ check: "parity", reason: expect.stringContaining("sandbox") }),
    );
  });
});
