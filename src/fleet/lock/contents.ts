import { stringifyJson } from "../../chat/json.ts";
import { CASE_SUFFIX, LOCK_FILE, PROMPT_SUFFIX, templateFiles } from "./layout.ts";
import { lockSchema, type LockFolder } from "./lock.ts";

const json = (value: object): string => `${stringifyJson(value, 2)}\n`;

/** The files of a lock folder, by their path in it. They hold no date and no path of the machine. */
export function lockContents({ lock, goldens, templateTexts }: LockFolder): Map<string, string> {
  const files = new Map([
    // Parsing puts the keys in the schema's order.
    [LOCK_FILE, json(lockSchema.parse(lock))],
    [".gitattributes", "# Written by chatgate. Every byte of these files counts.\n* -text\n"],
  ]);
  for (const { file, pin } of templateFiles(lock)) {
    const text = templateTexts.get(pin);
    if (text !== undefined) files.set(file, text);
  }
  for (const [name, { request, now, text, ids, error, accepted = [] }] of goldens) {
    const prompt = text === undefined ? undefined : name + PROMPT_SUFFIX;
    const exact = text !== undefined && (text.includes("\r") || !text.isWellFormed()) ? text : undefined;
    const answers = accepted.length > 0 ? accepted : undefined;
    files.set(name + CASE_SUFFIX, json({ request, now, prompt, text: exact, ids, error, accepted: answers }));
    if (text !== undefined) files.set(name + PROMPT_SUFFIX, text);
  }
  return files;
}
