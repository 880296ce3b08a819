import { readdirSync, readFileSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { sha256 } from "./hash.ts";

const DIGEST_LENGTH = 64;

export function cacheHome(): string {
  const configured = process.env["XDG_CACHE_HOME"] ?? "";
  return isAbsolute(configured) ? configured : join(homedir(), ".cache");
}

/**
 * Remembers a plain JSON value under a key that must cover every input. A damaged entry is a miss, and a cache
 * that cannot be written is no error.
 */
export async function cached<T>(kind: string, keyParts: readonly string[], compute: () => Promise<T>): Promise<T> {
  if (process.env["CHATGATE_NO_CACHE"]) return compute();
  const key = sha256(JSON.stringify([buildId(), ...keyParts]));
  const file = join(cacheHome(), "chatgate", kind, key);
  const entry = await readFile(file, "utf8").catch(() => "");
  const stored = entry.slice(DIGEST_LENGTH);
  if (entry.startsWith(sha256(key + stored))) return JSON.parse(stored) as T;

  const value = await compute();
  const json = JSON.stringify(value);
  await store(file, sha256(key + json) + json).catch(() => undefined);
  return value;
}

async function store(file: string, entry: string): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  await mkdir(dirname(file), { recursive: true });
  await writeFileAtomic(file, entry, { fsync: false });
}

let build: string | undefined;

/** Our code itself, since two builds from git can have one version, and what it runs on. */
function buildId(): string {
  if (build !== undefined) return build;
  const require = createRequire(import.meta.url);
  // One folder up from both model/ and the bundled command.
  const root = join(import.meta.dirname, "..");
  const code = readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((name) => /(?<!\.d)\.[jt]s$/.test(name))
    .toSorted()
    .map((name) => join(root, name));
  const files = [require.resolve("#package"), require.resolve("tokenizers/package.json"), ...code];
  build = sha256(JSON.stringify([process.version, ...files.map((file) => sha256(readFileSync(file)))]));
  return build;
}
