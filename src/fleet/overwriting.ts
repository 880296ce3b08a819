import { ChatgateError } from "../chat/errors.ts";
import { STANDARD_INPUT } from "./requests/data-files.ts";
import { fstatSync, statSync } from "node:fs";
import { resolve } from "node:path";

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
}
