import { existsSync, statSync } from "node:fs";
import { mkdir, readFile, symlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { ChatgateError, messageOf } from "../../chat/errors.ts";
import { HEADER_SUFFIX } from "../gguf/shards.ts";
import { writeWhole } from "../write.ts";
import { hubCache } from "./environment.ts";
import { COMMIT } from "./reference.ts";

export interface ListedFile {
  readonly size: number;
  readonly blob_id: string;
  readonly lfs_sha256?: string;
  readonly lfs_size?: number;
}

/** Every file of a commit, by path. */
export type Listing = Readonly<Record<string, ListedFile>>;

const LISTING_FORMAT = 1;

/** The Hub stars out the hashes of a gated repository's large files. */
export function statedSha256({ lfs_sha256: hash = "" }: ListedFile): string | undefined {
  return /^[0-9a-f]{64}$/.test(hash) ? hash : undefined;
}

/** One repository's folder in the cache that Python's huggingface_hub uses, laid out as it lays it out. */
export class RepositoryCache {
  readonly #root: string;

  constructor(repository: string) {
    this.#root = join(hubCache(), `models--${repository.replace("/", "--")}`);
  }

  snapshot(commit: string, name = ""): string {
    return join(this.#root, "snapshots", commit, name);
  }

  async commitOf(revision: string): Promise<string | undefined> {
    const text = await readFile(join(this.#root, "refs", revision), "utf8").catch(() => "");
    return COMMIT.exec(text.trim())?.[0];
  }

  async setCommit(revision: string, commit: string): Promise<void> {
    if ((await this.commitOf(revision)) !== commit) await write(join(this.#root, "refs", revision), commit);
  }

  async listing(commit: string): Promise<Listing | undefined> {
    const stored = await readFile(this.#listingFile(commit), "utf8")
      .then((text) => JSON.parse(text) as { format_version?: number; files?: Listing })
      .catch(() => undefined);
    return stored?.format_version === LISTING_FORMAT ? stored.files : undefined;
  }

  setListing(commit: string, files: Listing): Promise<void> {
    return write(this.#listingFile(commit), JSON.stringify({ format_version: LISTING_FORMAT, files }));
  }

  isMarkedAbsent(commit: string, name: string): boolean {
    return existsSync(join(this.#root, ".no_exist", commit, name));
  }

  markAbsent(commit: string, name: string): Promise<void> {
    return write(join(this.#root, ".no_exist", commit, name), "");
  }

  /** Where a file's bytes are, whether or not the snapshot has it yet. */
  stored(commit: string, name: string, file: ListedFile): string | undefined {
    return [this.snapshot(commit, name), this.#blob(file)].find((path) => hasSize(path, file.size));
  }

  /** Apart from the snapshots, where Python would take it for the whole file. */
  header(commit: string, name: string): string {
    return join(this.#root, "headers", commit, name.replace(/\.gguf$/i, HEADER_SUFFIX));
  }

  setHeader(commit: string, name: string, content: Buffer): Promise<void> {
    return write(this.header(commit, name), content);
  }

  setBlob(file: ListedFile, content: Buffer): Promise<void> {
    return write(this.#blob(file), content);
  }

  /** Copies where it cannot link: on Windows without the privilege, or over a damaged file. */
  async link(commit: string, name: string, file: ListedFile): Promise<void> {
    const path = this.snapshot(commit, name);
    await mkdir(dirname(path), { recursive: true })
      .then(() => symlink(relative(dirname(path), this.#blob(file)), path))
      .catch(async () => {
        if (!hasSize(path, file.size)) await write(path, await readFile(this.#blob(file)));
      });
  }

  #blob(file: ListedFile): string {
    return join(this.#root, "blobs", statedSha256(file) ?? file.blob_id);
  }

  #listingFile(commit: string): string {
    return join(this.#root, "trees", `${commit}.json`);
  }
}

function hasSize(path: string, size: number): boolean {
  return existsSync(path) && statSync(path).size === size;
}

async function write(path: string, content: string | Buffer): Promise<void> {
  try {
    await writeWhole(path, content);
  } catch (error) {
    throw new ChatgateError(
      `cannot write to the Hub cache (${messageOf(error)}). Set HF_HOME to a writable folder with room.`,
    );
  }
}
