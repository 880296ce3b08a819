// The files of a model folder that are neither weights nor pinned by the lock.
import { RepositoryCache } from "./hub/repository-cache.ts";
import { isFolder, listFolder } from "./model-folder.ts";
import { NAMED_TEMPLATES, pinnedIn, TEMPLATE_FILE, WEIGHTS } from "./pinned-files.ts";
import type { ModelFiles } from "./model.ts";
import { contentHash, readBytes } from "./read.ts";
import { join } from "node:path";

/** They decide which weights are loaded, by what code, and how media is prepared. */
const COMPANION = /^([^/]+\.(py|index\.json)|[^/]*config\.json|(params|modules)\.json)$/;
/** No server reads these. */
const INERT = /^(\.|__pycache__|(readme|licen[cs]e|notice)(\.txt)?$)|\.(md|pdf|png|jpe?g|gif|svg|webp)$/i;

/** Names at the top of the folder or Hub revision. A folder's ends in `/`. */
export async function unpinnedFiles(files: ModelFiles, edition = 1): Promise<string[]> {
  const { kind, path, hub, fileHashes } = files;
  if (kind !== "folder" && kind !== "hub") return [];
  const listing = hub && (await new RepositoryCache(hub.repository).listing(hub.commit));
  const names = listing
    ? Object.keys(listing).map((name) => name.replace(/\/.*/s, "/"))
    : listFolder(path).map((name) => (isFolder(join(path, name)) ? `${name}/` : name));
  const pinned = pinnedIn(edition, fileHashes);
  const isCovered = (name: string): boolean =>
    Object.hasOwn(pinned, name) || TEMPLATE_FILE.test(name) || WEIGHTS.test(name) || name === `${NAMED_TEMPLATES}/`;
  return [...new Set(names)].filter((name) => !isCovered(name) && (COMPANION.test(name) || !INERT.test(name)));
}

/** Undefined unless the source is a local folder: the Hub states no SHA-256 for a small file. */
export async function companionHashes(files: ModelFiles, edition = 1): Promise<Record<string, string> | undefined> {
  if (files.kind !== "folder") return undefined;
  const names = (await unpinnedFiles(files, edition)).filter((name) => COMPANION.test(name));
  return Object.fromEntries(names.map((name) => [name, contentHash(readBytes(join(files.path, name)))]));
}
