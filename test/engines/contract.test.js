// What every adapter must do.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ChatgateError } from "../../src/chat/errors.ts";
import { checkTokenPath } from "../../src/checks/token-path/check.ts";
import { loadModel } from "../../src/index.ts";
import { COMMAND } from "../support/cli.js";
import { startLlamaServer, tinyGguf } from "../support/llama-server.js";
import { lacks, references, root } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { called, modelFolder, prompt, referenceGoldens, REFUSAL, runOn, subjectOf, TEMPLATE, user } from "./model.js";
import { startOllama, startVllm } from "./real-servers.js";
import { listen, ollamaRoutes, sglangRoutes, vllmRoutes } from "./stand-ins.js";

const { CHATGATE_TEST_VLLM: vllm, CHATGATE_TEST_OLLAMA: ollama } = process.env;

const SAME = {
  plain: prompt(user("Hello")),
  turns: prompt(
    { role: "system", content: "Be brief." },
    user("Hi"),
    { role: "assistant", content: "Yes?" },
    user("Bye"),
  ),
  unicode: prompt(user('Қайда? 你好 😀 "x" \\ \u2028\n{{ y }}')),
};
const REQUESTS = {
  ...SAME,
  refused: prompt(user("secret")),
  closed: { messages: [user("Hi"), { role: "assistant", content: "Yes?" }] },
  float: called('{"kg": 1.0}'),
};

const MODULE = `import { loadModel, parseJson } from ${JSON.stringify(pathToFileURL(join(root, "dist/index.js")))};
export const version = "1.2.3";
export default async (_, { body, now, model }) => (await loadModel(model)).encode(parseJson(body), { now });`;

const ggufOf = (tokenizer) => tinyGguf({ template: TEMPLATE, tokenizer, pre: "gpt-2", addBos: true });
const python = () => ({ python: references.python });
const noPython = () => ({ python: join(scratchFolder(), "python") });
const noRoutes = async () => ({ ...(await listen(() => [404, { detail: "Not Found" }])), model: "tiny" });
const onPython = { start: python, missing: noPython, remedy: /pip install/ };
const onServer = { missing: noRoutes, remedy: /check its type, url and model/ };
const onVllm = { type: "vllm", gives: ["text", "ids"], ...onServer };
const onOllama = { type: "ollama", gives: ["text"], ...onServer, losesFloats: true, skips: true, neverRefuses: true };

const ADAPTERS = [
  { type: "huggingface-jinja", gives: ["text"], start: () => ({}), losesFloats: true },
  { type: "transformers", gives: ["text", "ids"], ...onPython },
  { type: "jinja2", gives: ["text"], ...onPython },
  { type: "minijinja", gives: ["text"], ...onPython },
  {
    type: "llama-server",
    gives: ["text", "ids"],
    start: ({ folder }) => startLlamaServer({ gguf: ggufOf(folder) }),
    ...onServer,
    losesFloats: true,
  },
  { ...onVllm, title: "a stand-in for vllm", start: ({ model }) => listen(vllmRoutes(model)) },
  vllm && { ...onVllm, start: () => startVllm(vllm) },
  {
    ...onVllm,
    type: "sglang",
    title: "a stand-in for sglang",
    start: ({ model }) => listen(sglangRoutes(model)),
    skips: true,
  },
  {
    ...onOllama,
    title: "a stand-in for ollama",
    start: async () => ({ ...(await listen(ollamaRoutes())), model: "tiny" }),
  },
  ollama && {
    ...onOllama,
    start: async ({ folder }) => ({ ...(await startOllama(ollama, ggufOf(folder))), model: "tiny" }),
  },
  {
    type: "module",
    gives: ["ids"],
    start: () => ({ path: join(scratchFolder({ "ids.mjs": MODULE }), "ids.mjs") }),
    missing: () => ({ path: join(scratchFolder(), "ids.mjs") }),
    remedy: /must export default/,
  },
  {
    type: "command",
    gives: ["text", "ids"],
    start: ({ folder }) => ({
      command: [process.execPath, COMMAND, "render", folder, "-", "--ids", "--format", "json"],
      directory: folder,
    }),
    missing: () => ({ command: [join(scratchFolder(), "ids")], directory: root }),
    remedy: /could not be started/,
  },
].filter(Boolean);

describe.skipIf(lacks("corpus", "python", "baselinePython", "llamaServer"))("the adapter for", () => {
  let folder, subject, goldens;

  beforeAll(async () => {
    folder = modelFolder();
    subject = subjectOf(await loadModel(folder), REQUESTS);
    goldens = referenceGoldens(folder, REQUESTS);
  });

  describe.for(ADAPTERS.map((adapter) => [adapter.title ?? adapter.type, adapter]))("%s", ([, adapter]) => {
    const { type, gives } = adapter;
    const answerOf = (name) => ({
      status: "rendered",
      ...Object.fromEntries(gives.map((field) => [field, goldens.get(name)[field]])),
    });
    let started, run;

    beforeAll(async () => {
      started = await adapter.start({ folder, model: subject.model });
      run = await runOn({ type, ...started }, subject);
    });
    afterAll(() => started?.stop?.());

    it("gives what transformers gives", () => {
      for (const name of Object.keys(SAME)) expect(run.results.get(name)).toEqual(answerOf(name));
    });

    it("names its version", () => {
      expect(run.version).toMatch(type === "command" ? "unknown" : /\d/);
    });

    if (!adapter.neverRefuses) {
      it("reports the template's refusal, and goes on", () => {
        expect(run.results.get("refused")).toMatchObject({
          status: "refused",
          message: expect.stringContaining(REFUSAL),
        });
      });
    }

    it("closes a final assistant turn, or says that it cannot", () => {
      const skipped = { status: "skipped", message: expect.stringContaining("generation prompt") };
      expect(run.results.get("closed")).toEqual(adapter.skips ? skipped : answerOf("closed"));
    });

    it("is sent 1.0 as a float", async () => {
      const { findings } = await checkTokenPath(subject, run, new Map([["float", goldens.get("float")]]));
      expect(findings.map(({ where }) => where)).toEqual(adapter.losesFloats ? ["float"] : []);
    });

    it("fails a golden that it does not give", async () => {
      const { findings } = await checkTokenPath(subject, run, new Map([["plain", goldens.get("turns")]]));
      const rule = gives.includes("ids") ? "token-mismatch" : "text-mismatch";
      expect(findings).toMatchObject([{ check: "golden", rule, where: "plain", engine: type }]);
    });

    if (adapter.missing) {
      it("says what to do when the engine is missing", async () => {
        const missing = await adapter.missing();
        const error = await runOn({ type, ...missing }, subject).catch((thrown) => thrown);
        missing.stop?.();
        expect(error).toBeInstanceOf(ChatgateError);
        expect(error.message).toMatch(adapter.remedy);
      });
    }
  });
});
