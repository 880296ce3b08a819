import { existsSync } from "node:fs";
import { ChatgateError } from "../../chat/errors.ts";
import { isModelFile } from "../model-folder.ts";
import { assertSmall } from "../read.ts";
import { offlineSwitch } from "./environment.ts";
import { COMMIT, parseReference, type HubReference } from "./reference.ts";
import { RepositoryCache, type ListedFile, type Listing } from "./repository-cache.ts";

export interface DownloadOptions {
  /** The commit that the lock holds, which replaces the source's own revision. */
  readonly revision?: string | undefined;
  /** Told of a download's progress, in bytes. */
  readonly progress?: ((state: { label: string; done: number; total: number }) => void) | undefined;
}

type Entry = [name: string, file: ListedFile];

/** Without these, neither the template nor the tokenizer class is known. */
const ESSENTIAL_FILES = ["config.json", "tokenizer_config.json"];
/** transformers asks the network for each of these again unless the cache says that it is absent. */
const PROBED_FILES = [...ESSENTIAL_FILES, "chat_template.jinja", "added_tokens.json", "special_tokens_map.json"];

/** Puts a revision's small files in the shared cache. A commit that is already there needs no network. */
export async function fetchSnapshot(
  source: string,
  { revision: locked, progress }: DownloadOptions,
): Promise<{ path: string; repository: string; commit: string }> {
  const { repository, revision } = parseReference(
    locked === undefined ? source : source.replace(/(@.*)?$/, () => `@${locked}`),
  );
  const cache = new RepositoryCache(repository);
  const offline = offlineSwitch();
  const commit = offline
    ? await cachedCommit(cache, { repository, revision }, offline)
    : await downloadedCommit(cache, { repository, revision }, progress);
  return { path: cache.snapshot(commit), repository, commit };
}

async function cachedCommit(
  cache: RepositoryCache,
  { repository, revision }: HubReference,
  offline: string,
): Promise<string> {
  const lacking = (what: string): ChatgateError =>
    new ChatgateError(
      `${offline} is set, and the offline cache lacks ${what}. Run once with the network, or keep a copy of the files.`,
    );
  const commit = COMMIT.test(revision) ? revision : await cache.commitOf(revision);
  if (commit === undefined || !existsSync(cache.snapshot(commit))) throw lacking(`${repository}@${revision}`);

  // A snapshot that from_pretrained made has no listing, so only its essentials can be asked for.
  const listing = await cache.listing(commit);
  const missing = listing
    ? (await missingFiles(cache, commit, listing)).map(([name]) => name)
    : ESSENTIAL_FILES.filter(
        (name) => !existsSync(cache.snapshot(commit, name)) && !cache.isMarkedAbsent(commit, name),
      );
  if (missing.length > 0) throw lacking(`${missing.join(", ")} of ${repository}@${revision}`);
  return commit;
}

async function downloadedCommit(
  cache: RepositoryCache,
  reference: HubReference,
  progress: DownloadOptions["progress"],
): Promise<string> {
  const { repository, revision } = reference;
  const commit = COMMIT.test(revision) ? revision : await (await import("./api.ts")).resolveCommit(reference);
  const pinned = { repository, revision: commit };
  const known = await cache.listing(commit);
  const listing = known ?? (await (await import("./api.ts")).listFiles(pinned));
  if (!Object.keys(listing).some(isModelFile)) {
    throw new ChatgateError(
      `${repository} has no template or tokenizer files. If it holds a GGUF, download that and name the file.`,
    );
  }

  // Nothing is linked into the snapshot until every file has arrived, and the branch moves last.
  const missing = await missingFiles(cache, commit, listing);
  await downloadBlobs(cache, pinned, missing, progress);
  if (!known) {
    await cache.setListing(commit, listing);
    for (const name of PROBED_FILES) if (!listing[name]) await cache.markAbsent(commit, name);
  }
  for (const [name, file] of missing) await cache.link(commit, name, file);
  if (revision !== commit) await cache.setCommit(revision, commit);
  return commit;
}

async function missingFiles(cache: RepositoryCache, commit: string, listing: Listing): Promise<Entry[]> {
  const wanted = Object.entries(listing).filter(([name]) => isModelFile(name));
  const present = await Promise.all(wanted.map(([name, file]) => cache.hasFile(commit, name, file)));
  return wanted.filter((_, index) => !present[index]);
}

async function downloadBlobs(
  cache: RepositoryCache,
  pinned: HubReference,
  entries: readonly Entry[],
  progress: DownloadOptions["progress"],
): Promise<void> {
  const label = pinned.repository;
  for (const [name, { size }] of entries) assertSmall(`${name} of ${label}`, size);
  const total = entries.reduce((sum, [, { size }]) => sum + size, 0);
  let done = 0;
  const advance = (count: number): void => progress?.({ label, done: (done += count), total });
  for (const [name, file] of entries) {
    if (await cache.hasBlob(file)) {
      advance(file.size);
      continue;
    }
    const content = await (await import("./api.ts")).download(pinned, name, advance);
    if (content.length !== file.size) {
      throw new ChatgateError(
        `the download of ${name} from ${label} gave ${content.length} bytes, not ${file.size}. It was not kept; try again.`,
      );
    }
    await cache.setBlob(file, content);
  }
}
