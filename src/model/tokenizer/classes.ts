import { createRequire } from "node:module";
import type { ModelFolder } from "../model-folder.ts";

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

const table = createRequire(import.meta.url)("#assets/tokenizer-classes.json") as ClassTable;
const classes = new Map(Object.entries(table.classes));

/** The class that AutoTokenizer picks, given the one that the tokenizer config names. */
export function chooseClass(folder: ModelFolder, declared: unknown): string {
  const repository = folder.repository?.toLowerCase() ?? "";
  const isListed = (id: string): boolean =>
    id.endsWith("*") ? repository.startsWith(id.slice(0, -1)) : repository === id;
  if (table.genericRepositories.some(isListed)) return GENERIC_CLASS;

  const config = folder.json("config.json");
  const type = typeof config["model_type"] === "string" ? config["model_type"] : "";
  const registered = [...classes].find(([, { types }]) => types.includes(type))?.[0];
  const named = declared || config["tokenizer_class"];
  if (registered === GENERIC_CLASS || table.typesThatOverrule.includes(type) || typeof named !== "string") {
    return registered ?? GENERIC_CLASS;
  }
  const name = named.replace(/Fast$/, "");
  return classes.has(name) ? name : GENERIC_CLASS;
}

/** The special tokens that a class supplies where the config has no such key. */
export function defaultTokens(className: string): Readonly<Record<string, string>> {
  return classes.get(className)?.tokens ?? {};
}
