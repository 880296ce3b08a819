import type { ModelFolder } from "../model-folder.ts";
import { NEWER_TRANSFORMERS } from "../../chat/transformers.ts";
import { createRequire } from "node:module";

interface ClassTable {
  /** Lower-case Hub ids; a final `*` stands for any ending. */
  readonly genericRepositories: readonly string[];
  /** Model types whose own class is used whatever the tokenizer config names. */
  readonly typesThatOverrule: readonly string[];
  readonly classes: Readonly<
    Record<string, { readonly types: readonly string[]; readonly tokens: Record<string, string> }>
  >;
}

/** The class that uses tokenizer.json as it is. */
export const GENERIC_CLASS = "TokenizersBackend";

const require = createRequire(import.meta.url);

function tableOf({ transformers }: ModelFolder): ClassTable {
  return require(`#assets/tokenizer-classes-${transformers}.json`) as ClassTable;
}

/** The class that AutoTokenizer picks, given the one that the tokenizer config names. */
export function chooseClass(folder: ModelFolder, declared: unknown): string {
  const { genericRepositories, typesThatOverrule, classes } = tableOf(folder);
  const repository = folder.repository?.toLowerCase() ?? "";
  const isListed = (id: string): boolean =>
    id.endsWith("*") ? repository.startsWith(id.slice(0, -1)) : repository === id;
  if (genericRepositories.some(isListed)) return GENERIC_CLASS;

  const { config } = folder;
  const type = typeof config["model_type"] === "string" ? config["model_type"] : "";
  const registered = Object.entries(classes).find(([, { types }]) => types.includes(type))?.[0];
  const named = declared || config["tokenizer_class"];
  if (registered === GENERIC_CLASS || typesThatOverrule.includes(type) || typeof named !== "string") {
    return registered ?? GENERIC_CLASS;
  }
  const name = named.replace(/Fast$/, "");
  const isCorrected = folder.transformers === NEWER_TRANSFORMERS && name === "LlamaTokenizer" && mentionsBytes(folder);
  return Object.hasOwn(classes, name) && !isCorrected ? name : GENERIC_CLASS;
}

function mentionsBytes(folder: ModelFolder): boolean {
  return folder.has("tokenizer.json") && folder.bytes("tokenizer.json").includes('"ByteLevel"');
}

/** The special tokens that a class supplies where the config has no such key. */
export function defaultTokens(folder: ModelFolder, className: string): Readonly<Record<string, string>> {
  return tableOf(folder).classes[className]?.tokens ?? {};
}
