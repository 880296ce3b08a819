// The files of a model folder that are neither weights nor pinned by the lock.
import { statSync } from "node:fs";
import { join } from "node:path";
import { RepositoryCache } from "./hub/repository-cache.ts";
import { isModelFile, listFolder, NAMED_TEMPLATES } from "./model-folder.ts";
import type { ModelFiles } from "./model.ts";
import { contentHash, readBytes } from "./read.ts";
import { WEIGHTS } from "./weights.ts";

/** They decide which weights are loaded, by what code, and how media is prepared. */
const COMPANION = /^([^/]+\.(py|index\.json)|[^/]*config\.json|(params|modules)\.json)$/;
/** No server reads these. */
const INERT = /^(\.|__pycache__|(readme|licen[cs]e|notice)(\.txt)?$)|\.(md|pdf|png|jpe?g|gif|svg|webp)$/i;

/** Names at the top of the folder or Hub revision. A folder's ends in `/`. */
export async function unpinnedFiles({ kind, path, hub }: ModelFiles): Promise<string[]> {
  const isFolder = (name: string): boolean =>
    statSync(join(path, name), { throwIfNoEntry: false })?.isDirectory() ?? false;
  const listing = hub && (await new RepositoryCache(hub.repository).listing(hub.commit));
  const local = kind === "folder" || kind === "hub" ? listFolder(path) : [];
  const names = listing
    ? Object.keys(listing).map((name) => name.replace(/\/.*/s, "/"))
    : local.map((name) => (isFolder(name) ? `${name}/` : name));
  const isCovered = (name: string): boolean =>
    isModelFile(name) || WEIGHTS.test(name) || name === `${NAMED_TEMPLATES}/`;
  return [...new Set(names)].filter((name) => !isCovered(name) && (COMPANION.test(name) || !INERT.test(name)));
}

/** Undefined unless the source is a local folder: the Hub states no SHA-256 for a small file. */
export async function companionHashes(files: ModelFiles): Promise<Record<string, string> | undefined> {
  if (files.kind !== "folder") return undefined;
  const names = (await unpinnedFiles(files)).filter((name) => COMPANION.test(name));
  return Object.fromEntries(names.map((name) => [name, contentHash(readBytes(join(files.path, name)))]));
}
