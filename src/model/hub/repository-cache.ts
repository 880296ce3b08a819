import { existsSync } from "node:fs";
import { mkdir, readFile, stat, symlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { ChatgateError, messageOf } from "../../chat/errors.ts";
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

  hasFile(commit: string, name: string, { size }: ListedFile): Promise<boolean> {
    return hasSize(this.snapshot(commit, name), size);
  }

  hasBlob(file: ListedFile): Promise<boolean> {
    return hasSize(this.#blob(file), file.size);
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
        if (!(await this.hasFile(commit, name, file))) await write(path, await readFile(this.#blob(file)));
      });
  }

  #blob(file: ListedFile): string {
    return join(this.#root, "blobs", file.lfs_sha256 ?? file.blob_id);
  }

  #listingFile(commit: string): string {
    return join(this.#root, "trees", `${commit}.json`);
  }
}

async function hasSize(path: string, size: number): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.size === size;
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
