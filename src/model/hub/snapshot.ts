import { ChatgateError } from "../../chat/errors.ts";
import { EDITION } from "../../edition.ts";
import { shardsOf } from "../gguf/shards.ts";
import { isModelFile, pinnedNames, pinnedSince } from "../pinned-files.ts";
import { assertSmall, readBytes } from "../read.ts";
import { offlineSwitch } from "./environment.ts";
import { assertListed } from "./integrity.ts";
import { COMMIT, parseReference, type HubReference } from "./reference.ts";
import { RepositoryCache, type ListedFile, type Listing } from "./repository-cache.ts";
import type { GetOptions } from "./transport.ts";
import { existsSync } from "node:fs";

export interface DownloadOptions {
  /** The commit that the lock holds, which replaces the source's own revision. */
  readonly revision?: string | undefined;
  /** Fetches only the files that this edition pins, so that a cache which an older release filled still serves. */
  readonly edition?: number | undefined;
  /** Told of a download's progress, in bytes. */
  readonly progress?: ((state: { label: string; done: number; total: number }) => void) | undefined;
}

export interface Snapshot {
  /** The folder, or for a GGUF the file that holds its header. */
  readonly path: string;
  readonly repository: string;
  readonly commit: string;
  readonly file?: string;
}

interface Wanted {
  readonly name: string;
  readonly file: ListedFile;
  /** Where the cache has its bytes. */
  readonly path: string | undefined;
}

/** Without these, neither the template nor the tokenizer class is known. */
const ESSENTIAL_FILES = ["config.json", "tokenizer_config.json"];
/** transformers asks the network for each of these again unless the cache says that it is absent. */
const PROBED_FILES = [...ESSENTIAL_FILES, "chat_template.jinja", "added_tokens.json", "special_tokens_map.json"];
/** A listed path becomes one in the cache. */
const LEAVES_FOLDER = /(^|\/)\.\.(\/|$)|\\/;
const GGUFS_SHOWN = 5;

/** Loaded late, since a commit that is in the cache needs no network. */
const api = (): Promise<typeof import("./api.ts")> => import("./api.ts");

/** Puts a revision's small files, or the header of one of its GGUFs, in the shared cache. */
export async function fetchSnapshot(source: string, options: DownloadOptions): Promise<Snapshot> {
  const named = parseReference(source);
  const { repository, file } = named;
  const fetcher = new Fetcher({ repository, revision: options.revision ?? named.revision }, options);
  const commit = await fetcher.commit();
  const [first] = file === undefined ? [] : shardsOf(file);
  const path = await (first === undefined ? fetcher.folder(commit) : fetcher.header(commit, first));
  await fetcher.moveBranch(commit);
  return { path, repository, commit, ...(first !== undefined && { file: first }) };
}

class Fetcher {
  readonly #reference: HubReference;
  readonly #options: DownloadOptions;
  readonly #cache: RepositoryCache;
  readonly #offline = offlineSwitch();
  readonly #waiting: GetOptions;

  constructor(reference: HubReference, options: DownloadOptions) {
    this.#reference = reference;
    this.#options = options;
    this.#cache = new RepositoryCache(reference.repository);
    const label = (seconds: number): string => `${reference.repository}: the Hub asks us to wait ${seconds} s`;
    this.#waiting = { onWait: (seconds) => options.progress?.({ label: label(seconds), done: 0, total: 1 }) };
  }

  async commit(): Promise<string> {
    const { revision } = this.#reference;
    if (COMMIT.test(revision)) return revision;
    if (!this.#offline) return (await api()).resolveCommit(this.#reference, this.#waiting);
    return (await this.#cache.commitOf(revision)) ?? this.#lacks([]);
  }

  async moveBranch(commit: string): Promise<void> {
    if (this.#reference.revision !== commit) await this.#cache.setCommit(this.#reference.revision, commit);
  }

  async header(commit: string, name: string): Promise<string> {
    const path = this.#cache.header(commit, name);
    if (existsSync(path)) return path;
    if (this.#offline) this.#lacks([`the header of ${name}`]);
    const { repository } = this.#reference;
    const listing = await this.#listing(commit);
    const file = listing[name];
    if (!file) throw new ChatgateError(`${repository} has no file ${name}. ${ggufsOf(repository, listing)}`);
    const { downloadHeader } = await import("./remote-header.ts");
    const header = await downloadHeader({ repository, revision: commit }, name, file.size, this.#waiting);
    await this.#cache.setListing(commit, listing);
    await this.#cache.setHeader(commit, name, header);
    return path;
  }

  async folder(commit: string): Promise<string> {
    await (this.#offline ? this.#assertCached(commit) : this.#fill(commit));
    return this.#cache.snapshot(commit);
  }

  async #assertCached(commit: string): Promise<void> {
    const cache = this.#cache;
    if (!existsSync(cache.snapshot(commit))) this.#lacks([]);
    // A snapshot that from_pretrained made has no listing, so only its essentials can be asked for.
    const listing = await cache.listing(commit);
    const missing = listing
      ? this.#unlinked(commit, this.#wanted(commit, listing)).map(({ name }) => name)
      : ESSENTIAL_FILES.filter(
          (name) => !existsSync(cache.snapshot(commit, name)) && !cache.isMarkedAbsent(commit, name),
        );
    if (missing.length > 0) this.#lacks(missing);
  }

  /** Nothing is linked into the snapshot until every file has arrived. */
  async #fill(commit: string): Promise<void> {
    const cache = this.#cache;
    const { repository } = this.#reference;
    const listing = await this.#listing(commit);
    if (!Object.keys(listing).some(isModelFile))
      throw new ChatgateError(`${repository} has no template or tokenizer files. ${ggufsOf(repository, listing)}`);

    // A config names code, and that code more, so each round of downloads may show further files.
    let wanted = this.#wanted(commit, listing);
    while (wanted.some(({ path }) => path === undefined)) {
      await this.#download(
        commit,
        wanted.filter(({ path }) => path === undefined),
      );
      wanted = this.#wanted(commit, listing);
    }
    if (!(await cache.listing(commit))) await cache.setListing(commit, listing);
    const unlinked = this.#unlinked(commit, wanted);
    if (unlinked.length === 0) return;
    for (const name of PROBED_FILES) if (!listing[name]) await cache.markAbsent(commit, name);
    for (const { name, file } of unlinked) await cache.link(commit, name, file);
  }

  async #listing(commit: string): Promise<Listing> {
    const pinned = { ...this.#reference, revision: commit };
    return (await this.#cache.listing(commit)) ?? (await api()).listFiles(pinned, this.#waiting);
  }

  /** The pinned files, as far as those in the cache tell. */
  #wanted(commit: string, listing: Listing): Wanted[] {
    const { edition = EDITION } = this.#options;
    const files = new Map(Object.entries(listing).filter(([name]) => !LEAVES_FOLDER.test(name)));
    const pathOf = (name: string): string | undefined => {
      const file = files.get(name);
      return file && this.#cache.stored(commit, name, file);
    };
    const pinned = pinnedNames({
      names: (enters) => [...files.keys()].filter((name) => foldersAbove(name).every(enters)),
      read(name) {
        const path = pathOf(name);
        return path === undefined ? undefined : readBytes(path);
      },
    });
    return [...files]
      .filter(([name]) => pinned.includes(name) && pinnedSince(name) <= edition)
      .map(([name, file]) => ({ name, file, path: pathOf(name) }));
  }

  #unlinked(commit: string, wanted: readonly Wanted[]): Wanted[] {
    return wanted.filter(({ name, path }) => path !== this.#cache.snapshot(commit, name));
  }

  async #download(commit: string, wanted: readonly Wanted[]): Promise<void> {
    const label = this.#reference.repository;
    for (const { name, file } of wanted) assertSmall(`${name} of ${label}`, file.size);
    const total = wanted.reduce((sum, { file }) => sum + file.size, 0);
    let done = 0;
    const onBytes = (received: number): void => this.#options.progress?.({ label, done: done + received, total });
    for (const { name, file } of wanted) {
      const reading = { ...this.#waiting, onBytes, end: file.size + 1 };
      const content = await (await api()).download({ repository: label, revision: commit }, name, reading);
      assertListed(content, file, `${name} from ${label}`);
      await this.#cache.setBlob(file, content);
      done += file.size;
    }
  }

  #lacks(parts: readonly string[]): never {
    const { repository, revision } = this.#reference;
    const what = `${parts.length > 0 ? `${parts.join(", ")} of ` : ""}${repository}@${revision}`;
    throw new ChatgateError(
      `${this.#offline} is set, and the offline cache lacks ${what}. Run once with the network, or keep a copy of the files.`,
    );
  }
}

function foldersAbove(name: string): string[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index + 1));
}

function ggufsOf(repository: string, listing: Listing): string {
  const names = Object.keys(listing).filter((name) => /\.gguf$/i.test(name));
  if (names.length === 0) return "It has no GGUF.";
  const others = names.length > GGUFS_SHOWN ? ` and ${names.length - GGUFS_SHOWN} more` : "";
  return `Its GGUFs are ${names.slice(0, GGUFS_SHOWN).join(", ")}${others}; name one as hf:${repository}/FILE.gguf.`;
}
