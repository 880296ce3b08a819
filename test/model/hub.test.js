import { openModel } from "../../src/model/open.ts";
import { weightHashes } from "../../src/model/weights.ts";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { ggufFile } from "./gguf-file.js";
import { workspace } from "../support/fleet.js";
import { lacks, references } from "../support/references.js";
import { scratchFolder, writeFiles } from "../support/scratch.js";
import { REPOSITORY, startHub } from "./hub-server.js";
import { byteLevelJson, CHATML } from "./tiny-tokenizers.js";

const SOURCE = `hf:${REPOSITORY}`;
const FILES = {
  "README.md": "A model",
  "model.safetensors": "weights",
  "config.json": '{"model_type": "llama"}',
  "tokenizer.json": JSON.stringify(byteLevelJson()),
  "tokenizer_config.json": '{"eos_token": "<|im_end|>"}',
  "chat_template.jinja": CHATML,
};
const UNSET = [
  "HF_TOKEN",
  "HUGGING_FACE_HUB_TOKEN",
  "HF_TOKEN_PATH",
  "HF_HUB_CACHE",
  "HUGGINGFACE_HUB_CACHE",
  "HF_HUB_OFFLINE",
  "TRANSFORMERS_OFFLINE",
  ...["http_proxy", "https_proxy", "all_proxy", "no_proxy"].flatMap((name) => [name, name.toUpperCase()]),
];
const request = { messages: [{ role: "user", content: "Hello world" }] };

let hub, home, commit;
const cached = (...parts) => join(home, "hub/models--acme--chat", ...parts);
const downloads = () => hub.requests.flatMap(({ url }) => /resolve\/\w+\/(.*)/.exec(url)?.[1] ?? []);

beforeEach(async () => {
  hub = await startHub();
  commit = hub.publish(FILES);
  home = scratchFolder();
  for (const name of UNSET) vi.stubEnv(name, undefined);
  vi.stubEnv("HF_HOME", home);
  vi.stubEnv("HF_ENDPOINT", hub.url);
});

afterEach(async () => {
  vi.unstubAllEnvs();
  await hub.stop();
});

describe("a Hub source", () => {
  it("fetches only the small files, once, and reports progress", async () => {
    hub.publish({ ...FILES, "additional_chat_templates/tool_use.jinja": "tools" });
    const events = [];
    const model = await openModel(SOURCE, { progress: (event) => events.push(event) });
    expect(model.render({ ...request, tools: [] })).toBe("tools");
    expect(events.at(-1).done).toBe(events.at(-1).total);
    expect(downloads()).toEqual([...Object.keys(FILES).slice(2), "additional_chat_templates/tool_use.jinja"]);
    hub.requests.length = 0;
    await openModel(`${SOURCE}@${model.files.hub.commit}`);
    expect(hub.requests).toEqual([]);
  });

  it("sends the token from HF_TOKEN, or else from the token file", async () => {
    writeFiles(home, { token: "from-file\n" });
    await openModel(SOURCE);
    expect(new Set(hub.requests.map(({ authorization }) => authorization))).toEqual(new Set(["Bearer from-file"]));
    vi.stubEnv("HF_TOKEN", "from-variable");
    await openModel(SOURCE);
    expect(hub.requests.at(-1).authorization).toBe("Bearer from-variable");
  });

  it("does not give the token to the server that a download is redirected to", async () => {
    const storage = await startHub();
    storage.publish(FILES);
    vi.stubEnv("HF_TOKEN", "secret");
    hub.intercept = ({ url }, response) =>
      url.includes("/resolve/") && response.writeHead(302, { location: storage.url + url }).end();
    await openModel(SOURCE).finally(() => storage.stop());
    expect(storage.requests.map(({ authorization }) => authorization)).toEqual([
      undefined,
      undefined,
      undefined,
      undefined,
    ]);
  });

  it("works offline from the cache, and says so when the cache lacks it", async () => {
    vi.stubEnv("HF_HUB_OFFLINE", "True");
    await expect(openModel(SOURCE)).rejects.toThrow(
      /HF_HUB_OFFLINE is set, and the offline cache lacks acme\/chat@main/,
    );
    expect(hub.requests).toEqual([]);
    vi.stubEnv("HF_HUB_OFFLINE", "0");
    await openModel(SOURCE);
    hub.publish({ ...FILES, "chat_template.jinja": "newer" });
    vi.stubEnv("HF_HUB_OFFLINE", "1");
    expect((await openModel(SOURCE)).files.hub.commit).toBe(commit);
  });

  it.each([
    [403, { "x-error-code": "GatedRepo" }, /is gated\. Accept its terms.*HF_TOKEN/],
    [401, { "x-error-code": "GatedRepo" }, /is gated/],
    [429, { "retry-after": "42" }, /rate limit was reached\. Try again in 42 s/],
    [500, {}, /answered HTTP 500/],
    [200, {}, /did not answer as the Hub does/],
  ])("explains HTTP %i %j", async (status, headers, message) => {
    hub.intercept = (_, response) => response.writeHead(status, headers).end("<html>");
    await expect(openModel(SOURCE)).rejects.toThrow(message);
  });

  it.each([
    ["hf:acme/absent", /acme\/absent was not found on the Hub/],
    [`${SOURCE}@v9`, /has no revision "v9"/],
    [`${SOURCE}@../../x`, /is not a Hub source/],
    ["hf:", /is not a Hub source/],
  ])("explains %s", async (source, message) => {
    await expect(openModel(source)).rejects.toThrow(message);
  });

  it("explains a Hub that stays silent", async () => {
    vi.stubEnv("HF_HUB_DOWNLOAD_TIMEOUT", "0.05");
    hub.intercept = () => true;
    await expect(openModel(SOURCE)).rejects.toThrow(/cannot reach the Hub.*no answer.*HF_HUB_OFFLINE=1/);
  });

  it.each([
    ["breaks", (response) => response.writeHead(200, { "content-length": 999 }).write("{%", () => response.destroy())],
    ["ends early", (response) => response.end("{%")],
  ])("leaves nothing that looks whole when a download %s", async (_, cut) => {
    hub.intercept = ({ url }, response) => url.endsWith(".jinja") && [cut(response)];
    await expect(openModel(SOURCE)).rejects.toThrow(/try again/);
    expect([cached("snapshots"), cached("refs")].filter((path) => existsSync(path))).toEqual([]);
    hub.intercept = undefined;
    expect((await openModel(SOURCE)).files.templates[0].text).toBe(CHATML);
  });

  it("repairs a truncated file in the cache, with two runs at once", async () => {
    await Promise.all([openModel(SOURCE), openModel(SOURCE)]);
    writeFiles(cached("snapshots", commit), { "chat_template.jinja": "{%" });
    const models = await Promise.all([openModel(SOURCE), openModel(SOURCE)]);
    expect(models.map(({ files }) => files.templates[0].text)).toEqual([CHATML, CHATML]);
  });
});

describe("a download", () => {
  const serving = (name, content) =>
    (hub.intercept = ({ url }, response) => url.endsWith(name) && response.end(content));

  it.each(["chat_template.jinja", "tokenizer.json"])("of an altered %s never enters the cache", async (name) => {
    serving(name, FILES[name].replace("im_end", "im_enD"));
    await expect(openModel(SOURCE)).rejects.toThrow(
      new RegExp(`${name} from acme/chat has the hash \\w+, but the Hub lists`),
    );
    expect(existsSync(cached("snapshots"))).toBe(false);
    expect(
      readdirSync(cached("blobs")).filter((blob) => readFileSync(cached("blobs", blob)).includes("im_enD")),
    ).toEqual([]);
  });

  it("is checked by its pointer's hash where the listing stars out its own", async () => {
    hub.starsOut = true;
    serving("tokenizer.json", FILES["tokenizer.json"].replace("im_end", "im_enD"));
    await expect(openModel(SOURCE)).rejects.toThrow(/was altered/);
    hub.intercept = undefined;
    expect((await openModel(SOURCE)).tokenizer).toBeDefined();
  });

  it("takes in the code that a config names, and what that imports", async () => {
    const code = {
      "config.json": '{"auto_map": {"AutoModel": "a.A"}}',
      "a.py": "from .b import B",
      "b.py": "",
      "c.py": "",
    };
    hub.publish({ ...FILES, ...code });
    const { fileHashes } = (await openModel(SOURCE)).files;
    expect(Object.keys(fileHashes).filter((name) => name.endsWith(".py"))).toEqual(["a.py", "b.py"]);
    expect(downloads()).not.toContain("c.py");
  });

  it("is not needed for a file that the lock's edition did not pin", async () => {
    const revision = hub.publish({ ...FILES, "preprocessor_config.json": "{}" });
    await openModel(SOURCE, { edition: 1 });
    hub.requests.length = 0;
    await openModel(SOURCE, { revision, edition: 1 });
    expect(hub.requests).toEqual([]);
    await openModel(SOURCE, { revision });
    expect(downloads()).toEqual(["preprocessor_config.json"]);
  });

  it("is tried again after a server's error and a broken connection", async () => {
    const failures = [(response) => response.writeHead(503).end(), (response) => response.destroy()];
    hub.intercept = ({ url }, response) =>
      url.endsWith(".jinja") && failures.length > 0 && [failures.shift()(response)];
    expect((await openModel(SOURCE)).files.templates[0].text).toBe(CHATML);
    expect(downloads().filter((name) => name.endsWith(".jinja"))).toHaveLength(3);
  });

  it.each([{ ratelimit: '"api";r=0;t=2' }, { "retry-after": "2" }])("waits as %j asks", async (headers) => {
    hub.intercept = (_, response) => hub.requests.length === 1 && response.writeHead(429, headers).end();
    const labels = [];
    await openModel(SOURCE, { progress: ({ label }) => labels.push(label) });
    expect(labels.filter((label) => label.includes("wait"))).toEqual(
      [2, 1].map((left) => `acme/chat: the Hub asks us to wait ${left} s`),
    );
  });

  it.each([
    [429, { ratelimit: '"api";r=0;t=3600' }, /Try again in 3600 s/],
    [404, {}, /was not found/],
  ])("is given up at once on HTTP %i %j", async (status, headers, message) => {
    hub.intercept = (_, response) => response.writeHead(status, headers).end();
    await expect(openModel(SOURCE)).rejects.toThrow(message);
    expect(hub.requests).toHaveLength(1);
  });

  it("goes through the proxy that the environment names, unless NO_PROXY names the host", async () => {
    const tunnels = [];
    const proxy = createServer().on("connect", ({ url, headers }, socket) => {
      tunnels.push([url, headers["proxy-authorization"]]);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => proxy.close());
    const [host, address] = [new URL(hub.url).host, `127.0.0.1:${proxy.address().port}`];
    vi.stubEnv("HF_ENDPOINT", `https://${host}`);
    vi.stubEnv("HTTPS_PROXY", `http://me:secret@${address}`);
    await expect(openModel(SOURCE)).rejects.toThrow(`at ${host} through the proxy ${address} (`);
    expect(tunnels[0]).toEqual([host, `Basic ${btoa("me:secret")}`]);

    // The stand-in answers a proxy's form of request as well, so it serves as its own.
    vi.stubEnv("HF_ENDPOINT", `http://${address}`);
    vi.stubEnv("HTTP_PROXY", hub.url);
    await openModel(SOURCE);
    expect(hub.requests[0].url).toContain(`http://${address}/api/`);
    vi.stubEnv("HF_ENDPOINT", hub.url);
    vi.stubEnv("NO_PROXY", "127.0.0.1");
    await openModel(SOURCE);
    expect(hub.requests.at(-1).url).toMatch(/^\/api/);
  });
});

describe("a GGUF on the Hub", () => {
  const local = ggufFile({}, { weights: 3_000_000 });
  const GGUFS = { "q4/chat.gguf": readFileSync(local), "other.gguf": "weights" };

  it.each([false, true])(
    "is read by its header alone, and then offline (ranges ignored: %s)",
    async (ignoresRanges) => {
      hub.ignoresRanges = ignoresRanges;
      const revision = hub.publish(GGUFS);
      const [remote, whole] = [await openModel(`${SOURCE}/q4/chat.gguf`), await openModel(local)];
      expect(remote.files).toMatchObject({
        kind: "gguf",
        fileHashes: whole.files.fileHashes,
        hub: { commit: revision },
      });
      expect(await remote.encode(request)).toEqual(await whole.encode(request));
      expect(hub.requests.flatMap(({ range }) => range ?? [])).toEqual(["bytes=0-1999999"]);
      expect(statSync(remote.files.path).size).toBeLessThan(10_000);
      expect(Object.keys(await weightHashes(remote.files, { compute: true }))).toEqual(["chat.gguf"]);
      vi.stubEnv("HF_HUB_OFFLINE", "1");
      for (const source of [`${SOURCE}/q4/chat.gguf@main`, `${SOURCE}@${revision}/q4/chat.gguf`])
        expect((await openModel(source)).files.path).toBe(remote.files.path);
    },
  );

  it.each([
    [SOURCE, /Its GGUFs are q4\/chat.gguf, other.gguf; name one as hf:acme\/chat\/FILE.gguf/],
    [`${SOURCE}/chat.gguf`, /has no file chat.gguf. Its GGUFs are/],
    [`${SOURCE}/other.gguf`, /other.gguf of acme\/chat is truncated or is not a GGUF/],
    [`${SOURCE}/../other.gguf`, /is not a Hub source/],
  ])("explains %s", async (source, message) => {
    hub.publish(GGUFS);
    await expect(openModel(source)).rejects.toThrow(message);
  });
});

describe.skipIf(lacks("baselinePython"))("the cache", () => {
  const script = `import json, transformers
print(transformers.AutoTokenizer.from_pretrained("${REPOSITORY}").apply_chat_template(${JSON.stringify(request.messages)})["input_ids"])`;
  const python = async () => JSON.parse((await promisify(execFile)(references.baselinePython, ["-c", script])).stdout);
  const ours = async () => (await openModel(SOURCE)).encode(request);

  it.each([
    ["chatgate", ours, python],
    ["transformers", python, ours],
  ])("that %s filled serves the other offline", async (_, fill, read) => {
    const ids = await fill();
    vi.stubEnv("HF_HUB_OFFLINE", "1");
    expect(await read()).toEqual(ids);
  });
});

describe("a Hub model in a fleet", () => {
  const drifted = async (space) => (await space.check()).findings.filter(({ check }) => check === "provenance");

  it("stays on its commit until it is updated", async () => {
    const space = workspace();
    await space.succeed("add", "chat", SOURCE, "--config", "chatgate.yaml");
    expect(JSON.parse(space.read("chatgate/chat/lock.json")).hub.commit).toBe(commit);
    const newer = hub.publish({ ...FILES, "chat_template.jinja": `${CHATML}!` });
    vi.stubEnv("HF_HOME", scratchFolder());
    expect(await drifted(space)).toEqual([]);
    await space.succeed("record", "--update", "--reason", "Upstream fix");
    expect(JSON.parse((await space.succeed("manifest", "chat", "--format", "json")).stdout)).toMatchObject({
      repository: REPOSITORY,
      revision: newer,
      weights: { "model.safetensors": createHash("sha256").update("weights").digest("hex") },
    });
    expect(downloads()).not.toContain("model.safetensors");
  });

  it("needs no network once it is copied into the repository", async () => {
    const space = workspace();
    await space.succeed("add", "chat", SOURCE, "--vendor", "--config", "chatgate.yaml");
    expect(readFileSync(space.path("models/chat/config.json"), "utf8")).toBe(FILES["config.json"]);
    vi.stubEnv("HF_HOME", scratchFolder());
    hub.requests.length = 0;
    expect(await drifted(space)).toEqual([]);
    expect((await space.succeed("manifest", "chat")).stdout).toContain(commit);
    expect(hub.requests).toEqual([]);
    expect((await space.succeed("manifest", "chat", "--weights")).stdout).toContain("model.safetensors");
  });
});
