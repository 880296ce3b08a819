import { ChatgateError } from "../chat/errors.ts";
import { HUB_PREFIX } from "../model/open.ts";
import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

/** Looking, unlike `fs.watch`, outlasts an editor that replaces the file, and works on mounted folders. */
const INTERVAL_MS = 200;
/** A model keeps templates in its folder, and in one folder inside that. */
const DEPTH = 2;

/** Yields at once, and again whenever the sources' files have changed and come to rest. */
export async function* changesTo(sources: readonly string[], ignored: readonly string[]): AsyncGenerator<void> {
  const paths = sources.filter((source) => !source.startsWith(HUB_PREFIX)).map((source) => resolve(source));
  if (paths.length === 0) throw new ChatgateError("--watch needs a local source; the Hub's files are not watched");
  const skipped = new Set(ignored.map((file) => resolve(file)));
  const look = (): string => paths.flatMap((path) => stampsOf(path, skipped, DEPTH)).join("\n");
  let reported: string | undefined;
  let latest = look();
  for (;;) {
    const now = look();
    if (now === latest && now !== reported) {
      reported = now;
      yield;
    }
    latest = now;
    await pause(INTERVAL_MS);
  }
}

function stampsOf(path: string, skipped: ReadonlySet<string>, depth: number): string[] {
  if (skipped.has(path)) return [];
  try {
    const stats = statSync(path);
    if (!stats.isDirectory()) return [`${path} ${stats.size} ${stats.ctimeMs}`];
    // An editor's swap and backup files are no change.
    const names = depth === 0 ? [] : readdirSync(path).filter((name) => !/^[.#]|~$/.test(name));
    return names.flatMap((name) => stampsOf(join(path, name), skipped, depth - 1));
  } catch {
    // The scan itself says why it cannot be read.
    return [];
  }
}
