import { ChatgateError } from "../chat/errors.ts";
import type { ChatRequest } from "../chat/request.ts";
import type { Case, Invariants } from "../conversation/case.ts";
import { quote } from "../jinja/visible.ts";
import type { Config } from "./config/config.ts";
import { shownPath } from "./files.ts";
import { folded, nameProblem, suggestion } from "./names.ts";
import { nearMiss } from "../jinja/near-name.ts";
import { readRequests, slipsOf, type Converted } from "./requests/read.ts";
import { listOf, mapping, oneOrMore, text, validate } from "./validate.ts";
import { existsSync, readdirSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join, parse } from "node:path";
import * as z from "zod";

/** A case from `chatgate/cases/`, before a model's variables are added. */
export interface UserCase extends Case {
  readonly file: string;
  /** Every model, when absent. */
  readonly models: readonly string[] | undefined;
  readonly converted?: Converted | undefined;
}

const CASE_FILE = /\.(?:json|jsonl|ndjson|ya?ml)$/i;
const NOT_A_CASE = /^\.|\.md$|~$|^(?:Thumbs\.db|desktop\.ini)$/i;

const expectSchema = mapping({
  refusal: z.boolean().optional(),
  ends_with: text.optional(),
  contains: oneOrMore(z.union([text, mapping({ text, times: z.int().nonnegative().optional() })])).optional(),
  excludes: oneOrMore(text).optional(),
  ids_end_with: z.array(z.int().nonnegative()).min(1).optional(),
});

const CASE_KEYS = ["expect", "models", "tools", "documents", "add_generation_prompt", "continue_final_message"];
const KNOWN_KEYS = [...CASE_KEYS, "chat_template_kwargs", "model"];
const TEMPLATE_VARIABLE_KEYS = ["variables", "enable_thinking"];

/** While a fleet is `growing`, cases may name models that are yet to be added. */
export async function readUserCases(config: Config, { growing = false } = {}): Promise<UserCase[]> {
  const root = join(config.folder, "cases");
  const names = growing ? undefined : config.models.map(({ name }) => name);
  const sessions = config.models.flatMap((model) => model.sessions);
  const cases = existsSync(root) ? await readFolder({ names, sessions }, root, undefined) : [];
  for (const { name: model } of config.models) {
    const files = new Map<string, string>();
    for (const { name, file } of casesFor(model, cases)) {
      const other = files.get(folded(name));
      if (other)
        throw new ChatgateError(`${other} and ${shownPath(file)} are both the case ${quote(name)}; rename one`);
      files.set(folded(name), shownPath(file));
    }
  }
  return cases;
}

/** Folders that were meant for cases. `Cases/` is among them even where it is read, since on Linux it is not. */
export function unreadCaseFolders({ folder, models }: Config): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const isMeant = (name: string): boolean => name !== "cases" && nearMiss(folded(name), ["cases"], 1) !== undefined;
  return names
    .filter((name) => isMeant(name) && !models.some((model) => model.name === name))
    .map((name) => join(folder, name));
}

export function casesFor(model: string, cases: readonly UserCase[]): UserCase[] {
  return cases.filter(({ models }) => models?.includes(model) ?? true);
}

async function readFolder(
  fleet: { readonly names: string[] | undefined; readonly sessions: string[] },
  folder: string,
  model: string | undefined,
): Promise<UserCase[]> {
  const { names, sessions } = fleet;
  const cases: UserCase[][] = [];
  for (const entry of (await readdir(folder)).toSorted()) {
    const path = join(folder, entry);
    if (NOT_A_CASE.test(entry) || sessions.includes(path)) continue;
    // Anything passed over in silence would be a case that never runs.
    if ((await stat(path)).isDirectory()) {
      if (model === undefined && names && !names.includes(entry)) {
        throw new ChatgateError(`${shownPath(path)}/ must be named after a model. ${suggestion(entry, names)}`);
      }
      cases.push(await readFolder(fleet, path, model ?? entry));
    } else if (CASE_FILE.test(entry)) cases.push(await readCaseFile(path, names, model));
    else throw new ChatgateError(`${shownPath(path)} is not a case file; end its name in .json, .jsonl or .yaml`);
  }
  return cases.flat();
}

async function readCaseFile(file: string, names: string[] | undefined, model: string | undefined): Promise<UserCase[]> {
  const allowed = model === undefined ? names : [model];
  const schema = z.object({
    expect: z.union([z.literal("refusal"), expectSchema]).nullish(),
    models: oneOrMore(allowed ? z.enum(allowed) : text)
      .refine((models) => models.length > 0, "must name a model")
      .optional(),
  });
  const requests = await readRequests(file);
  return requests.map(({ place, request, ...entry }, index) => {
    const stem = parse(file).name.normalize("NFC");
    const name = requests.length === 1 ? stem : `${stem}-${index + 1}`;
    const problem = nameProblem(name) ?? misplacedKey(request);
    if (problem !== undefined) throw new ChatgateError(`${place}: ${problem}`);
    const { expect: written, models = model } = validate(schema, request, () => place);
    const expect = written === "refusal" ? { refusal: true } : (written ?? {});
    if (expect.refusal && Object.keys(expect).length > 1) {
      throw new ChatgateError(`${place}: a refused case has no prompt, so "expect" can demand nothing else of it`);
    }
    return {
      name,
      kind: "user",
      request,
      file,
      models: models === undefined ? undefined : listOf(models),
      converted: entry.converted,
      slips: slipsOf(entry),
      expectsRefusal: expect.refusal,
      invariants: invariantsOf(expect),
    };
  });
}

/** A logged request has keys of its own, so only those that look meant for us are refused. */
function misplacedKey(request: ChatRequest): string | undefined {
  for (const key of Object.keys(request).filter((each) => !KNOWN_KEYS.includes(each))) {
    if (Object.hasOwn(expectSchema.shape, key) || /^expect/i.test(key)) return `${quote(key)} belongs under "expect"`;
    if (TEMPLATE_VARIABLE_KEYS.includes(key))
      return `in a request, ${key === "variables" ? "variables go" : `${quote(key)} goes`} under "chat_template_kwargs"`;
    const meant = nearMiss(key.toLowerCase(), KNOWN_KEYS, key.length > 8 ? 3 : 1);
    if (meant !== undefined) return `unknown key ${quote(key)}. Did you mean ${quote(meant)}?`;
  }
  return undefined;
}

function invariantsOf(expect: z.output<typeof expectSchema>): Invariants {
  return {
    endsWith: expect.ends_with,
    contains: listOf(expect.contains).map((item) => (typeof item === "string" ? { text: item } : item)),
    excludes: listOf(expect.excludes),
    idsEndWith: expect.ids_end_with,
  };
}
