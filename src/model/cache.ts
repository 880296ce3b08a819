import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { sha256 } from "./hash.ts";
import { writeWhole } from "./write.ts";

const DIGEST_LENGTH = 64;

export function cacheHome(): string {
  const configured = process.env["XDG_CACHE_HOME"] ?? "";
  return isAbsolute(configured) ? configured : join(homedir(), ".cache");
}

/** Remembers a plain JSON value under a key that must cover every input. */
export async function cached<T>(kind: string, keyParts: readonly string[], compute: () => Promise<T>): Promise<T> {
  const entry = cacheEntry<T>(kind, keyParts);
  const known = entry?.read();
  if (known !== undefined) return known;
  const value = await compute();
  await entry?.write(value);
  return value;
}

export interface CacheEntry<T> {
  /** A damaged entry reads as a missing one. */
  read(): T | undefined;
  /** A cache that cannot be written is no error. */
  write(value: T): Promise<void>;
}

/** Undefined when the cache is switched off. */
export function cacheEntry<T>(kind: string, keyParts: readonly string[]): CacheEntry<T> | undefined {
  if (process.env["CHATGATE_NO_CACHE"]) return undefined;
  const key = sha256(JSON.stringify([buildId(), ...keyParts]));
  const file = join(cacheHome(), "chatgate", kind, key);
  return {
    read() {
      const stored = storedText(file);
      const json = stored.slice(DIGEST_LENGTH);
      return stored.startsWith(sha256(key + json)) ? (JSON.parse(json) as T) : undefined;
    },
    async write(value) {
      const json = JSON.stringify(value);
      await writeWhole(file, sha256(key + json) + json, { folderMode: 0o700, fsync: false }).catch(() => undefined);
    },
  };
}

function storedText(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

let build: string | undefined;

/** Our code itself, since two builds from git can have one version, and what it runs on. */
function buildId(): string {
  if (build !== undefined) return build;
  const require = createRequire(import.meta.url);
  // The bundled command runs only itself and the engines' hosts; the library, all of the folder above model/.
  const here = import.meta.dirname;
  const folders = basename(here) === "bin" ? [here, join(here, "../engines/hosts")] : [dirname(here)];
  const code = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => /(?<!\.d)\.[jt]s$/.test(name))
      .toSorted()
      .map((name) => join(folder, name)),
  );
  const files = [require.resolve("#package"), require.resolve("tokenizers/package.json"), ...code];
  build = sha256(JSON.stringify([process.version, ...files.map((file) => sha256(readFileSync(file)))]));
  return build;
}
