// A LoRA adapter's folder often has no tokenizer. Servers then use that of the base model that it names.
import { ChatgateError } from "../chat/errors.ts";
import { quote } from "../jinja/visible.ts";
import { isFolder, type ModelFolder } from "./model-folder.ts";
import type { ModelFiles } from "./model.ts";
import { FOREIGN_VOCABULARY } from "./pinned-files.ts";
import { dirname, resolve } from "node:path";

/** Starts the name of a file that comes from the base model. */
export const BASE_PREFIX = "base:";

const ADAPTER_CONFIG = "adapter_config.json";
const BASE_KEY = "base_model_name_or_path";
const HUB_ID = /^\w[\w.-]*\/[\w.-]+$/;

export function needsBase(folder: ModelFolder): boolean {
  const isVocabulary = (name: string): boolean =>
    /^(tokenizer\.json|vocab\.)/.test(name) || FOREIGN_VOCABULARY.test(name);
  return folder.has(ADAPTER_CONFIG) && !folder.names.some(isVocabulary);
}

/** A local folder, looked for from the adapter, its parent and `directory`, or else a reference to the Hub. */
export function baseOf(adapter: ModelFolder, directory = ""): { readonly path: string } | { readonly hub: string } {
  const { [BASE_KEY]: name, revision } = adapter.json(ADAPTER_CONFIG);
  const remedy = "Name the base model's folder as the tokenizer, with --tokenizer or `tokenizer:`.";
  if (typeof name !== "string" || name === "")
    throw new ChatgateError(`${adapter.file(ADAPTER_CONFIG)} has no "${BASE_KEY}". ${remedy}`);
  // What the Hub serves must not lead to a folder of this machine.
  const starts = adapter.repository === undefined ? [directory, adapter.path, dirname(adapter.path)] : [];
  const path = starts.map((start) => resolve(start, name)).find((each) => each !== adapter.path && isFolder(each));
  if (path !== undefined) return { path };
  if (HUB_ID.test(name)) return { hub: typeof revision === "string" ? `${name}@${revision}` : name };
  throw new ChatgateError(
    `"${BASE_KEY}" in ${adapter.file(ADAPTER_CONFIG)} is ${quote(name, 200)}, which is no folder here and no name on the Hub. ${remedy}`,
  );
}

/** The base model, with the adapter's own templates where it has any. */
export function withBase(adapter: ModelFiles, base: ModelFiles): ModelFiles {
  const hashes = Object.entries(base.fileHashes).map(([name, hash]) => [BASE_PREFIX + name, hash] as const);
  return {
    ...base,
    kind: adapter.kind,
    path: adapter.path,
    folders: [...adapter.folders, ...base.folders.map((folder) => ({ ...folder, prefix: BASE_PREFIX }))],
    templates: adapter.templates.length > 0 ? adapter.templates : base.templates,
    fileHashes: { ...adapter.fileHashes, ...Object.fromEntries(hashes) },
  };
}
