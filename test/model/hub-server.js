// A stand-in for the Hub on loopback, with one repository.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

export const REPOSITORY = "acme/chat";

const PAGE = 3;
const digest = (algorithm, content) => createHash(algorithm).update(content).digest("hex");

const blobId = (content) =>
  digest("sha1", Buffer.concat([Buffer.from(`blob ${Buffer.byteLength(content)}\0`), Buffer.from(content)]));
const pointerTo = ({ oid, size }) => `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${size}\n`;

function treeEntry([path, content]) {
  const size = Buffer.byteLength(content);
  const lfs = /safetensors|gguf|tokenizer\.json/.test(path)
    ? { oid: digest("sha256", content), size, pointerSize: 130 }
    : undefined;
  return { type: "file", path, size, oid: blobId(lfs ? pointerTo(lfs) : content), lfs };
}

/** `publish` moves `main`. Set `intercept` to answer a request in its place, by returning true. */
export async function startHub() {
  const commits = new Map();
  const server = createServer((request, response) => {
    hub.requests.push({ url: request.url, authorization: request.headers.authorization, range: request.headers.range });
    if (!hub.intercept?.(request, response)) answer(new URL(request.url, hub.url), response, request.headers.range);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const hub = {
    url: `http://127.0.0.1:${server.address().port}`,
    requests: [],
    intercept: undefined,
    ignoresRanges: false,
    starsOut: false,
    publish(files) {
      const commit = digest("sha1", JSON.stringify(Object.entries(files).map(treeEntry)));
      commits.set(commit, { commit, files }).set("main", { commit, files });
      return commit;
    },
    async stop() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };

  function answer(url, response, range) {
    const route = /^(?:\/api\/models)?\/([^/]+\/[^/]+)(?:\/(revision|tree|resolve)\/([^/]+)\/?(.*))?$/.exec(
      url.pathname,
    );
    const [, repository, kind = "revision", revision = "main", path] = route ?? [];
    const { commit, files } = commits.get(revision) ?? {};
    const refuse = (status, code) =>
      response.writeHead(status, { "x-error-code": code, "x-repo-commit": commit ?? "" }).end();
    if (repository !== REPOSITORY) return refuse(401, "RepoNotFound");
    if (!files) return refuse(404, "RevisionNotFound");
    if (kind === "revision") return response.end(JSON.stringify({ id: repository, sha: commit }));
    if (kind === "tree") return path ? refuse(404, "EntryNotFound") : list(url, files, response, hub);
    const content = files[path];
    if (content === undefined) return refuse(404, "EntryNotFound");
    const [start, last] = range?.match(/\d+/g).map(Number) ?? [];
    if (range && !hub.ignoresRanges) return response.writeHead(206).end(Buffer.from(content).subarray(start, last + 1));
    const { oid, lfs, size } = treeEntry([path, content]);
    return response
      .writeHead(200, { etag: `"${lfs?.oid ?? oid}"`, "x-repo-commit": commit, "content-length": size })
      .end(content);
  }
  return hub;
}

function list(url, files, response, { starsOut }) {
  const entries = Object.entries(files).map(treeEntry);
  if (starsOut) for (const { lfs } of entries) if (lfs) lfs.oid = "*".repeat(64);
  const start = Number(url.searchParams.get("cursor"));
  url.searchParams.set("cursor", start + PAGE);
  if (start + PAGE < entries.length) response.setHeader("link", `<${url}>; rel="next"`);
  response.end(JSON.stringify(entries.slice(start, start + PAGE)));
}
