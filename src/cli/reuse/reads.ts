// What a run asked of the disk and the environment, in a form that a later run can ask again.
import fs, { Dirent, Stats } from "node:fs";
import { digestOf } from "../../model/content.ts";
import { sha256 } from "../../model/hash.ts";

/** The functions of `node:fs` that only read, and whose answers can be compared. */
export const FILE_READS = ["access", "exists", "lstat", "readdir", "readFile", "readlink", "realpath", "stat"] as const;

export type Question =
  | { readonly call: (typeof FILE_READS)[number]; readonly path: string; readonly options?: unknown }
  | { readonly call: "env"; readonly name: string };

/** `answer` is a digest of what came back. */
export type Read = Question & { readonly answer: string };

export function digestOfResult(result: unknown): string {
  return Buffer.isBuffer(result) ? digestOf(result) : sha256(JSON.stringify([comparable(result)]));
}

export const digestOfError = (error: unknown): string => `error ${(error as NodeJS.ErrnoException).code}`;

/** Dates play no part, in the gate or here. */
function comparable(result: unknown): unknown {
  if (Array.isArray(result)) return result.map(comparable);
  if (result instanceof Stats) return [kindOf(result), result.isFile() && result.size];
  return result instanceof Dirent ? [kindOf(result), result.name] : result;
}

const kindOf = (entry: Stats | Dirent): boolean[] => [entry.isFile(), entry.isDirectory(), entry.isSymbolicLink()];

/** Today's answer. A relative path is from the working directory. */
export function answerTo(question: Question): string {
  if (question.call === "env") return digestOfResult(process.env[question.name]);
  try {
    const ask = fs[`${question.call}Sync`] as (path: string, options: unknown) => unknown;
    return digestOfResult(ask(question.path, question.options));
  } catch (error) {
    return digestOfError(error);
  }
}
