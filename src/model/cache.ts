import { AsyncLocalStorage } from "node:async_hooks";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { sha256 } from "./hash.ts";

const DIGEST_LENGTH = 64;

/** @internal */
export function cacheHome(variables = process.env): string {
  const configured = variables["XDG_CACHE_HOME"] ?? "";
  return isAbsolute(configured) ? configured : join(homedir(), ".cache");
}

/** Taken before a run is watched, since where the cache lies is none of its inputs. */
const { env } = process;

export const cacheFolder = (): string => join(cacheHome(env), "chatgate");

export interface CacheOption {
  /** With `false`, the call neither reads nor writes chatgate's cache. */
  readonly cache?: boolean | undefined;
}

const switchedOff = new AsyncLocalStorage<true>();

export const cacheIsOn = (): boolean => !env["CHATGATE_NO_CACHE"] && !switchedOff.getStore();

/** A use case that is told this calls itself again, inside `withoutCache`. */
export const mustLeaveCache = ({ cache }: CacheOption): boolean => cache === false && cacheIsOn();

/** Holds for all that `run` starts, and not for calls that run beside it. */
export const withoutCache = <Result>(run: () => Result): Result => switchedOff.run(true, run);

let failures = 0;

/** How often `cached` was denied a value to keep, as by a time-out. What was built on that may not be kept either. */
export const uncacheableCount = (): number => failures;

/** Remembers a plain JSON value under a key that must cover every input. */
export async function cached<T>(kind: string, keyParts: readonly string[], compute: () => Promise<T>): Promise<T> {
  const entry = cacheEntry<T>(kind, keyParts);
  const known = entry?.read();
  if (known !== undefined) return known;
  const value = await compute().catch((error: unknown) => {
    failures++;
    throw error;
  });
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
  if (!cacheIsOn()) return undefined;
  const key = sha256(JSON.stringify([buildId(), ...keyParts]));
  const file = join(cacheFolder(), kind, key);
  return {
    read() {
      const stored = storedText(file);
      const json = stored.slice(DIGEST_LENGTH);
      return stored.startsWith(sha256(key + json)) ? (JSON.parse(json) as T) : undefined;
    },
    async write(value) {
      const json = JSON.stringify(value);
      await store(file, sha256(key + json) + json).catch(() => undefined);
    },
  };
}

async function store(file: string, text: string): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, text, { fsync: false });
}

function storedText(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

export const packageFolder = (): string => dirname(createRequire(import.meta.url).resolve("#package"));

let build: string | undefined;

/** Our code itself, since two builds from git can have one version, and what it runs on. */
function buildId(): string {
  if (build !== undefined) return build;
  const require = createRequire(import.meta.url);
  // The bundled command runs only itself and the engines' hosts; the library, all of the folder above model/.
  const here = import.meta.dirname;
  const folders = basename(here) === "bin" ? [here, join(here, "../engines/hosts")] : [dirname(here)];
  const code = [...folders, join(packageFolder(), "assets")].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => /(?<!\.d)\.([jt]s|json)$/.test(name))
      .toSorted()
      .map((name) => join(folder, name)),
  );
  const files = [require.resolve("#package"), require.resolve("tokenizers/package.json"), ...code];
  build = sha256(JSON.stringify([process.version, ...files.map((file) => sha256(readFileSync(file)))]));
  return build;
}
