import { ChatgateError } from "../chat/errors.ts";
import { STANDARD_INPUT } from "./requests/data-files.ts";
import { isModelFile, MODEL_CONFIG, WEIGHTS, TOKENIZER_CONFIG } from "../model/pinned-files.ts";
import { existsSync, fstatSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { CONFIG_NAMES } from "./config/file-name.ts";
import { caseOfFile, LOCK_FILE } from "./lock/layout.ts";

/** Templates, a fleet's config, its locks and its goldens. */
const isOfFleet = (name: string): boolean =>
  name.endsWith(".jinja") || CONFIG_NAMES.includes(name) || name === LOCK_FILE || caseOfFile(name) !== undefined;

/** Told by its name and its neighbours, since a config or a model's folder can lead to it without naming it. */
function isGated(file: string): boolean {
  const name = basename(file);
  const isInModel = (): boolean => [MODEL_CONFIG, TOKENIZER_CONFIG].some((own) => existsSync(join(dirname(file), own)));
  return existsSync(file) && (isOfFleet(name) || WEIGHTS.test(name) || (isModelFile(name) && isInModel()));
}

/** The same for every name of one file. Undefined for a pipe or a terminal, where nothing can be lost. */
function identityOf(file: string): string | undefined {
  try {
    const stats = file === STANDARD_INPUT ? fstatSync(0) : statSync(file);
    return stats.isFile() ? `${stats.dev} ${stats.ino}` : undefined;
  } catch {
    return resolve(file);
  }
}

export function refuseOverwriting(outputs: readonly string[], inUse: readonly (string | undefined)[]): void {
  if (outputs.length === 0) return;
  const taken = new Set(inUse.filter((file) => file !== undefined).flatMap((file) => identityOf(file) ?? []));
  const clash = outputs.find((file) => taken.has(identityOf(file) ?? ""));
  if (clash !== undefined)
    throw new ChatgateError(`${clash} is read or written by this command already; write to another file`);
  const gated = outputs.find(isGated);
  if (gated !== undefined) throw new ChatgateError(`${gated} belongs to a model or a fleet; write to another file`);
}
