// What a model's configs and Python modules say of its other files.
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../jinja/json.ts";
import { jsonObjectOf } from "./read.ts";

export interface NamedCode {
  /** Such as `auto_map.AutoTokenizer`. */
  readonly key: string;
  /** Its path without `.py`. */
  readonly module: string;
  /** The other Hub repository that it is fetched from. */
  readonly repository: string | undefined;
}

const CODE_KEYS = ["auto_map", "custom_pipelines"];
const CLASS_REFERENCE = /^(?:(.+?)--)?(.+)\.[^.]+$/s;
const IMPORT = /\b(?:from[ \t\\]+[\w./]+[ \t\\]*)?\bimport\b[ \t]*(?:\([^)]{0,5000}\)|(?:\\\r?\n|[^\n#])*)/g;
/** Deeper than any config that a loader looks into. */
const DEEPEST_KEY = 6;

/** Empty for a file that no loader can read either. */
export const settingsIn = (bytes: Buffer): JsonObject => parsedSettings(bytes) ?? {};

export function parsedSettings(bytes: Buffer): JsonObject | undefined {
  try {
    return jsonObjectOf("", bytes);
  } catch {
    return undefined;
  }
}

/** Parsing costs far more than looking for a key. A key could also be spelt with an escape. */
function textsUnder(bytes: Buffer, keys: readonly string[]): { path: string[]; text: string }[] {
  if (![...keys, String.raw`\u00`].some((key) => bytes.includes(key))) return [];
  const isWanted = (name: string): boolean => keys.some((key) => name.includes(key));
  const within = (value: Json | undefined, path: string[], depth: number): ReturnType<typeof textsUnder> => {
    if (typeof value === "string") return path.some(isWanted) ? [{ path, text: value }] : [];
    if (typeof value !== "object" || value === null || depth > DEEPEST_KEY) return [];
    return Object.entries(value).flatMap(([name, inner]: [string, Json | undefined]) =>
      within(inner, isJsonObject(value) ? [...path, name] : path, depth + 1),
    );
  };
  return within(settingsIn(bytes), [], 0);
}

/** The code that a config asks a loader to run. */
export function namedCode(config: Buffer): NamedCode[] {
  return textsUnder(config, CODE_KEYS).flatMap(({ path, text }) => {
    const [, repository, module] = CLASS_REFERENCE.exec(text) ?? [];
    return module === undefined ? [] : [{ key: path.join("."), module, repository }];
  });
}

/** The values of keys such as `configuration_files` and `vocab_file`. */
export function namedFiles(config: Buffer): string[] {
  return textsUnder(config, ["_file"]).map(({ text }) => text);
}

/** The one of `configuration_files` that a release of transformers loads. It sorts their versions as text. */
export function versionedConfig({ configuration_files: names }: JsonObject, release: string): string | undefined {
  const versions = (isJsonArray(names) ? names : [])
    .flatMap((name) => (typeof name === "string" ? (/^config\.(.+)\.json$/.exec(name)?.[1] ?? []) : []))
    .toSorted();
  const tooNew = versions.findIndex((version) => version.localeCompare(release, "en", { numeric: true }) > 0);
  const chosen = (tooNew === -1 ? versions : versions.slice(0, tooNew)).at(-1);
  return chosen && `config.${chosen}.json`;
}

/** Every name in a module's import statements, and in what it gives `import_module` or `__import__`. */
export function importedNames(module: Buffer): string[] {
  const code = module.toString();
  const statements = [
    ...(code.match(IMPORT) ?? []),
    ...(code.match(/(?:import_module|__import__)\([^)]{0,500}/g) ?? []),
  ];
  return statements.flatMap((statement) => statement.match(/[\p{L}\p{N}_]+/gu) ?? []);
}

/** The strings in a module that look like a file's name, as a tokenizer's `VOCAB_FILES_NAMES` holds. */
export function quotedNames(module: Buffer): string[] {
  return module.toString().match(/(?<=["'])[\w./-]{1,200}\.\w{1,20}(?=["'])/g) ?? [];
}
