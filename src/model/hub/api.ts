import * as z from "zod";
import { ChatgateError, messageOf } from "../../chat/errors.ts";
import { hubEndpoint, hubToken, timeoutSeconds } from "./environment.ts";
import { COMMIT, type HubReference } from "./reference.ts";
import type { Listing } from "./repository-cache.ts";

// A hash names a file in the cache. The Hub stars out those of a gated repository's large files.
const hash = z.string().regex(/^[\w*]+$/);
const revisionReply = z.object({ sha: z.string().regex(COMMIT) });
const treeReply = z.array(
  z.object({
    type: z.string(),
    path: z.string(),
    oid: hash,
    size: z.number().default(0),
    lfs: z.object({ oid: hash, size: z.number() }).nullish(),
  }),
);

export async function resolveCommit(reference: HubReference): Promise<string> {
  const url = `${hubEndpoint()}/api/models/${reference.repository}/revision/${encodeURIComponent(reference.revision)}`;
  return parseReply(revisionReply, await get(url, reference)).sha;
}

export async function listFiles(reference: HubReference): Promise<Listing> {
  const listing = new Map<string, Listing[string]>();
  let url: string | undefined =
    `${hubEndpoint()}/api/models/${reference.repository}/tree/${reference.revision}?recursive=true&expand=false`;
  while (url !== undefined) {
    const reply = await get(url, reference);
    for (const { type, path, oid, size, lfs } of parseReply(treeReply, reply)) {
      if (type === "file")
        listing.set(path, { size, blob_id: oid, ...(lfs && { lfs_sha256: lfs.oid, lfs_size: lfs.size }) });
    }
    // Only the cursor is taken from the link, so that the token goes to no other host.
    const next = /<[^>?]*(\?[^>]*)>;\s*rel="next"/.exec(reply.headers.get("link") ?? "")?.[1];
    url = next && url.replace(/\?.*/, () => next);
  }
  return Object.fromEntries(listing);
}

export async function download(
  reference: HubReference,
  name: string,
  onBytes: (count: number) => void,
): Promise<Buffer> {
  const path = name.split("/").map(encodeURIComponent).join("/");
  return (
    await get(`${hubEndpoint()}/${reference.repository}/resolve/${reference.revision}/${path}`, reference, onBytes)
  ).body;
}

interface Reply {
  readonly headers: Headers;
  readonly body: Buffer;
}

function parseReply<Value>(schema: z.ZodType<Value>, { body }: Reply): Value {
  try {
    return schema.parse(JSON.parse(body.toString()));
  } catch {
    throw new ChatgateError(`${hubHost()} did not answer as the Hub does. Check HF_ENDPOINT and any proxy.`);
  }
}

async function get(url: string, reference: HubReference, onBytes?: (count: number) => void): Promise<Reply> {
  const token = hubToken();
  const silence = new AbortController();
  const seconds = timeoutSeconds();
  const timer = setTimeout(() => silence.abort(new Error(`no answer for ${seconds} s`)), seconds * 1000);
  let response: Response | undefined;
  try {
    response = await fetch(url, { headers: token ? { authorization: `Bearer ${token}` } : {}, signal: silence.signal });
    const chunks: Uint8Array[] = [];
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      timer.refresh();
      chunks.push(chunk);
      if (response.ok) onBytes?.(chunk.length);
    }
    if (response.ok) return { headers: response.headers, body: Buffer.concat(chunks) };
  } catch (error) {
    if (error instanceof ChatgateError) throw error;
    const cause = messageOf((error as Error).cause ?? error).replaceAll(token ?? "\0", "…");
    throw new ChatgateError(
      response
        ? `the download of ${reference.repository} was interrupted (${cause}). Nothing partial was kept; try again.`
        : `cannot reach the Hub at ${hubHost()} (${cause}). Check the network, or set HF_HUB_OFFLINE=1 to use the cache.`,
    );
  } finally {
    clearTimeout(timer);
  }
  throw new ChatgateError(refusal(response, reference, token !== undefined));
}

function hubHost(): string {
  return URL.parse(hubEndpoint())?.host ?? "HF_ENDPOINT";
}

function refusal({ status, headers }: Response, { repository, revision }: HubReference, hasToken: boolean): string {
  const code = headers.get("x-error-code");
  const access = hasToken ? "check that the account of HF_TOKEN has access" : "set HF_TOKEN";
  if (code === "GatedRepo") return `${repository} is gated. Accept its terms on its Hub page, and ${access}.`;
  if (code === "RevisionNotFound")
    return `${repository} has no revision "${revision}". Name a branch, a tag or a commit.`;
  if (status === 429) {
    const wait = /^\d+$/.exec(headers.get("retry-after") ?? "")?.[0];
    const when = wait === undefined ? "later" : `in ${wait} s`;
    return `the Hub's rate limit was reached. Try again ${when}${hasToken ? "" : ", or set HF_TOKEN for a higher limit"}.`;
  }
  if (status === 401 || status === 404) {
    return `${repository} was not found on the Hub. Check the name; if the repository is private, ${access}.`;
  }
  if (status === 403)
    return `the Hub refused access to ${repository} (HTTP 403). If it is gated or private, ${access}.`;
  return `the Hub answered HTTP ${status} for ${repository}. Try again later.`;
}
