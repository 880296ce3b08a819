import * as z from "zod";
import { ChatgateError } from "../../chat/errors.ts";
import { hubEndpoint, hubHost } from "./environment.ts";
import { COMMIT, type HubReference } from "./reference.ts";
import type { Listing } from "./repository-cache.ts";
import { get, type GetOptions, type Reply } from "./transport.ts";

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

export async function resolveCommit(reference: HubReference, options: GetOptions): Promise<string> {
  const url = `${hubEndpoint()}/api/models/${reference.repository}/revision/${encodeURIComponent(reference.revision)}`;
  return parseReply(revisionReply, await get(url, reference, options)).sha;
}

export async function listFiles(reference: HubReference, options: GetOptions): Promise<Listing> {
  const listing = new Map<string, Listing[string]>();
  let url: string | undefined =
    `${hubEndpoint()}/api/models/${reference.repository}/tree/${reference.revision}?recursive=true&expand=false`;
  while (url !== undefined) {
    const reply = await get(url, reference, options);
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

export async function download(reference: HubReference, name: string, options: GetOptions): Promise<Buffer> {
  const path = name.split("/").map(encodeURIComponent).join("/");
  const url = `${hubEndpoint()}/${reference.repository}/resolve/${reference.revision}/${path}`;
  return (await get(url, reference, options)).body;
}

function parseReply<Value>(schema: z.ZodType<Value>, { body }: Reply): Value {
  try {
    return schema.parse(JSON.parse(body.toString()));
  } catch {
    throw new ChatgateError(`${hubHost()} did not answer as the Hub does. Check HF_ENDPOINT and any proxy.`);
  }
}
