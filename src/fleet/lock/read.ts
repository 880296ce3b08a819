import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { ChatgateError } from "../../chat/errors.ts";
import { parseJson } from "../../chat/json.ts";
import { requestProblem, type ChatRequest } from "../../chat/request.ts";
import type { Golden } from "../../checks/golden/golden.ts";
import type { Json } from "../../jinja/json.ts";
import { normalizeNewlines } from "../../jinja/position.ts";
import { shownPath, within } from "../files.ts";
import { refuseNewerFormat, validate } from "../validate.ts";
import { CASE_SUFFIX, caseOfFile, LOCK_FILE, lockPaths, PROMPT_SUFFIX, templateFiles } from "./layout.ts";
import { LOCK_VERSION, lockSchema, type StoredLock } from "./lock.ts";

const answer = { text: z.string().optional(), ids: z.array(z.number()).optional(), error: z.string().optional() };
const goldenSchema = z.object({
  ...answer,
  request: z.custom<ChatRequest>((request) => requestProblem(request) === undefined, "is not a request"),
  now: z.string().optional(),
  prompt: z.string().optional(),
  accepted: z.array(z.object({ engine: z.string(), reason: z.string(), ...answer })).optional(),
});

/** Git may have turned the newlines of these files into CRLF. */
function readStored(file: string): string | undefined {
  return existsSync(file) ? normalizeNewlines(readFileSync(file, "utf8")) : undefined;
}

function parseStored(file: string, text: string): Json {
  if (/^<{7} /m.test(text))
    throw new ChatgateError(`${shownPath(file)} has a merge conflict; take one side, then record`);
  return within(`${shownPath(file)} is damaged; restore it from git`, () => parseJson(text));
}

export function currentLockFolder(fleetFolder: string, model: string): string {
  const { live, next } = lockPaths(fleetFolder, model);
  // A writer that was killed between its two renames has left the whole new state in `next`.
  return !existsSync(live) && existsSync(next) ? next : live;
}

export function readLockText(fleetFolder: string, model: string): string | undefined {
  return readStored(join(currentLockFolder(fleetFolder, model), LOCK_FILE));
}

export function readLock(fleetFolder: string, model: string): StoredLock | undefined {
  const path = currentLockFolder(fleetFolder, model);
  const file = join(path, LOCK_FILE);
  const lockText = readStored(file);
  if (lockText === undefined) return undefined;

  const value = parseStored(file, lockText);
  refuseNewerFormat(shownPath(file), value, LOCK_VERSION);
  const lock = validate(lockSchema, value, () => shownPath(file));

  const goldens = new Map<string, Golden>();
  for (const { name } of lock.cases) {
    const golden = readGolden(join(path, name));
    if (golden) goldens.set(name, golden);
  }
  const templateTexts = new Map<string, string>();
  for (const copy of templateFiles(lock)) {
    const text = readStored(join(path, copy.file));
    if (text !== undefined) templateTexts.set(copy.pin, text);
  }
  const listed = new Set(lock.cases.map(({ name }) => name));
  const stored = new Set(readdirSync(path).flatMap((each) => caseOfFile(each) ?? []));
  const strays = [...stored].filter((name) => !listed.has(name)).toSorted();
  return { path, lockText, lock, goldens, templateTexts, strays };
}

function readGolden(stem: string): Golden | undefined {
  const file = stem + CASE_SUFFIX;
  const json = readStored(file);
  if (json === undefined) return undefined;
  const { prompt, ...golden } = validate(goldenSchema, parseStored(file, json), () => shownPath(file));
  if (prompt === undefined) return golden;
  const shown = readStored(stem + PROMPT_SUFFIX);
  if (shown === undefined) return undefined;
  // The file that people read decides; the exact text only restores what a text file cannot keep.
  const exact = golden.text !== undefined && normalizeNewlines(golden.text.toWellFormed()) === shown;
  return { ...golden, text: exact ? golden.text : shown };
}
