import { createHash } from "node:crypto";
import { createReadStream, existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { ChatgateError } from "../chat/errors.ts";
import { shardsOf } from "./gguf/shards.ts";
import { RepositoryCache, statedSha256 } from "./hub/repository-cache.ts";
import type { DownloadOptions } from "./hub/snapshot.ts";
import { listFolder } from "./model-folder.ts";
import type { ModelFiles } from "./model.ts";
import { WEIGHTS } from "./pinned-files.ts";
import { pointedHash, readStart, refusePointer, unreadable } from "./read.ts";

/**
 * The SHA-256 of each weight file, by name. Without `compute`, only those that are stated: by the Hub, or by a
 * Git LFS pointer. With it, every local file is read through, and a pointer is an error.
 */
export async function weightHashes(
  files: ModelFiles,
  { compute, progress }: { compute: boolean } & Pick<DownloadOptions, "progress">,
): Promise<Record<string, string>> {
  if (files.hub) {
    const listing = await new RepositoryCache(files.hub.repository).listing(files.hub.commit);
    if (!listing && compute)
      throw new ChatgateError(
        `the offline cache has no hashes for ${files.hub.repository}. Run once with the network.`,
      );
    const shards = files.hub.file === undefined ? undefined : shardsOf(files.hub.file);
    const stated = Object.entries(listing ?? {}).flatMap(([name, file]) => {
      const hash = (shards?.includes(name) ?? WEIGHTS.test(name)) ? statedSha256(file) : undefined;
      return hash === undefined ? [] : [[basename(name), hash] as const];
    });
    return Object.fromEntries(stated);
  }
  const hashes: Record<string, string> = {};
  for (const path of weightFiles(files)) {
    const hash = compute ? await hashOfFile(path, progress) : await readStart(path).then(pointedHash, () => undefined);
    if (hash !== undefined) hashes[basename(path)] = hash;
  }
  return hashes;
}

export function weightFiles({ kind, path, hub }: ModelFiles): string[] {
  if (hub) return [];
  if (kind === "gguf") return shardsOf(path).filter((shard) => existsSync(shard));
  return kind === "folder" ? listFolder(path).flatMap((name) => (WEIGHTS.test(name) ? join(path, name) : [])) : [];
}

async function hashOfFile(path: string, progress: DownloadOptions["progress"]): Promise<string> {
  refusePointer(path, await readStart(path));
  const hash = createHash("sha256");
  const total = statSync(path).size;
  let done = 0;
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 22 }) as AsyncIterable<Buffer>) {
      hash.update(chunk);
      progress?.({ label: basename(path), done: (done += chunk.length), total });
    }
  } catch (error) {
    throw unreadable(path, error);
  }
  return hash.digest("hex");
}
