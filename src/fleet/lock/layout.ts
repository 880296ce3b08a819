import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../../model/hash.ts";
import type { Lock } from "./lock.ts";

export const LOCK_FILE = "lock.json";
export const REVIEWED_FOLDER = "reviewed";
export const PROMPT_SUFFIX = ".prompt.txt";
export const CASE_SUFFIX = ".case.json";

/** The folders that a model's lock passes through while it is replaced. No name can start with a dot. */
export function lockPaths(fleetFolder: string, model: string): Record<"live" | "partial" | "next" | "old", string> {
  const aside = (stage: string): string => join(fleetFolder, `.${model}.${stage}`);
  return { live: join(fleetFolder, model), partial: aside("partial"), next: aside("next"), old: aside("old") };
}

/** The case that a file belongs to, if it is a golden. */
export function caseOfFile(file: string): string | undefined {
  const suffix = [PROMPT_SUFFIX, CASE_SUFFIX].find((each) => file.endsWith(each));
  return suffix && file.slice(0, -suffix.length).normalize("NFC");
}

/** Where each template's copy is kept. A reviewed one stays after a `record`, to show what changed since. */
export function templateFiles(lock: Lock): { file: string; pin: string }[] {
  const pinned = lock.templates.map(({ label, pin }) => ({ file: `templates/${fileStem(label)}.jinja`, pin }));
  const reviewed = [...new Set(lock.reviews.map(({ pin }) => pin))]
    .filter((pin) => !pinned.some((copy) => copy.pin === pin))
    .map((pin) => ({ file: `${REVIEWED_FOLDER}/${pin.slice(0, 12)}.jinja`, pin }));
  return [...pinned, ...reviewed];
}

/** A label comes from the model's files, so it may hold anything. */
function fileStem(label: string): string {
  if (/^(?!con$|prn$|aux$|nul$|com\d$|lpt\d$)[a-z0-9_]{1,60}$/.test(label)) return label;
  return `${label.replaceAll(/\W+/g, "_").slice(0, 60)}-${sha256(label).slice(0, 8)}`;
}

/** The names of the folders that hold a lock, or what is left of one. */
export async function lockedNames(fleetFolder: string): Promise<string[]> {
  if (!existsSync(fleetFolder)) return [];
  const names = [];
  for (const entry of await readdir(fleetFolder, { withFileTypes: true })) {
    if (!entry.isDirectory() || entry.name.startsWith(".") || entry.name === "cases") continue;
    const files = await readdir(join(fleetFolder, entry.name));
    if (files.some((file) => file === LOCK_FILE || caseOfFile(file))) names.push(entry.name.normalize("NFC"));
  }
  return names.toSorted();
}
