import { nearMiss } from "../jinja/near-name.ts";
import { quote } from "../jinja/visible.ts";

const FILE_SAFE = /^[\p{L}\p{N}](?:[\p{L}\p{M}\p{N} ._+@()-]{0,78}[\p{L}\p{M}\p{N}_+)-])?$/u;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;

/** Names of models and cases become file names, which must work on every system and stay in their folder. */
export function nameProblem(name: string): string | undefined {
  if (WINDOWS_DEVICE.test(name)) return `${quote(name)} cannot be a name, because Windows reserves it`;
  if (FILE_SAFE.test(name)) return undefined;
  return `${quote(name)} cannot be a name: start with a letter or digit, and use at most 80 letters, digits, spaces and . _ - +`;
}

export function modelNameProblem(name: string): string | undefined {
  if (folded(name) === "cases") return '"cases" cannot be a name, because chatgate/cases/ holds your own cases';
  return nameProblem(name);
}

/** Names that fold alike are one file on macOS and Windows. */
export function folded(name: string): string {
  return name.normalize("NFC").toLowerCase();
}

/** A question to end an error message with: the nearest known word, or all of them. */
export function suggestion(word: string, known: readonly string[]): string {
  const nearest = nearMiss(word, known, Math.max(2, word.length / 2));
  return nearest === undefined ? choices(known) : `Did you mean ${quote(nearest)}?`;
}

export function choices(known: readonly string[]): string {
  if (known.length === 0) return "There are none.";
  return `Use one of: ${known.slice(0, 30).join(", ")}${known.length > 30 ? ", …" : "."}`;
}
