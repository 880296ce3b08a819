import { existsSync } from "node:fs";
import { cp, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { ChatgateError } from "../../chat/errors.ts";
import { writeWhole } from "../../model/write.ts";
import type { Config } from "../config/config.ts";
import { fileError, shownPath } from "../files.ts";
import { lockContents } from "./contents.ts";
import { caseOfFile, LOCK_FILE, lockPaths, REVIEWED_FOLDER, templateFiles } from "./layout.ts";
import type { LockFolder, StoredLock } from "./lock.ts";
import { readLockText } from "./read.ts";

const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });

/** Keeps other chatgate processes from writing the fleet meanwhile. */
export async function exclusively(config: Config, write: () => Promise<void>): Promise<void> {
  const release = await claim(config).catch((error: unknown) => {
    throw fileError("write", `in ${config.directory}`, error);
  });
  try {
    await write().finally(release);
  } catch (error) {
    throw fileError("write", shownPath(config.folder), error);
  }
}

/** A killed process's claim lapses in seconds. */
async function claim({ file, directory }: Config): Promise<() => Promise<void>> {
  const { lock } = (await import("proper-lockfile")).default;
  const options = { realpath: false, stale: 5000 };
  await mkdir(directory, { recursive: true });
  // The library would retry after any failure, but only another's claim is worth waiting for.
  return lock(file, options).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ELOCKED") throw error;
    return lock(file, { ...options, retries: { retries: 300, minTimeout: 20, maxTimeout: 200 } });
  });
}

/**
 * Replaces a model's folder whole, so that a reader sees the old state or the new one whenever we are killed.
 * `commit` runs once the new folder is complete; if it fails, nothing changes. Call it inside `exclusively`.
 */
export async function swapLockFolder(
  config: Config,
  model: string,
  folder: LockFolder,
  commit?: () => Promise<void>,
): Promise<void> {
  const { live, partial, next, old } = lockPaths(config.folder, model);
  if (!commit && !existsSync(live) && existsSync(next)) await rename(next, live);
  for (const leftover of [partial, old]) await remove(leftover);
  await discard(next, partial);
  try {
    await stage(partial, live, folder);
    await rename(partial, next);
    await commit?.();
  } catch (error) {
    await remove(partial);
    await discard(next, partial);
    throw error;
  }
  if (existsSync(live)) await rename(live, old);
  await rename(next, live);
  await remove(old);
}

/** `next` is trusted to be whole, so it is renamed before it is taken apart. */
async function discard(next: string, partial: string): Promise<void> {
  if (!existsSync(next)) return;
  await rename(next, partial);
  await remove(partial);
}

async function stage(partial: string, live: string, folder: LockFolder): Promise<void> {
  const ours = [LOCK_FILE, ".gitattributes", "templates", REVIEWED_FOLDER];
  const isUsersOwn = (path: string): boolean => !ours.includes(relative(live, path)) && !caseOfFile(path);
  await mkdir(partial, { recursive: true });
  if (existsSync(live)) await cp(`${live}/`, partial, { recursive: true, verbatimSymlinks: true, filter: isUsersOwn });
  for (const [name, text] of lockContents(folder)) {
    await mkdir(dirname(join(partial, name)), { recursive: true });
    await writeFile(join(partial, name), text, { flush: name === LOCK_FILE });
  }
}

/** Writes `folder`, unless another process has changed the lock since `basis` was read. */
export function replaceLock(
  config: Config,
  model: string,
  basis: StoredLock | undefined,
  folder: LockFolder,
): Promise<void> {
  return exclusively(config, async () => {
    assertUnchanged(config, model, basis, folder);
    await swapLockFolder(config, model, folder);
  });
}

/** Writes only what a review adds, so that it can neither mend nor lose a golden. `lock.json` goes last. */
export function replaceReviews(config: Config, model: string, basis: StoredLock, folder: LockFolder): Promise<void> {
  return exclusively(config, async () => {
    assertUnchanged(config, model, basis, folder);
    const contents = lockContents(folder);
    const copies = [...contents.keys()].filter((name) => dirname(name) === REVIEWED_FOLDER);
    for (const name of [...copies, LOCK_FILE]) await writeWhole(join(basis.path, name), contents.get(name) ?? "");
    for (const { file } of templateFiles(basis.lock)) {
      if (dirname(file) === REVIEWED_FOLDER && !contents.has(file)) await remove(join(basis.path, file));
    }
  });
}

function assertUnchanged(config: Config, model: string, basis: StoredLock | undefined, folder: LockFolder): void {
  const now = readLockText(config.folder, model);
  if (now !== basis?.lockText && now !== lockContents(folder).get(LOCK_FILE)) {
    throw new ChatgateError(`another process changed the lock of ${model} meanwhile; nothing was written. Try again.`);
  }
}
