import { ChatgateError } from "../chat/errors.ts";
import { bareFiles } from "./bare.ts";
import { readFolder } from "./folder.ts";
import type { DownloadOptions } from "./hub/snapshot.ts";
import { LoadedModel } from "./loaded-model.ts";
import { ModelFolder } from "./model-folder.ts";
import type { ModelFiles } from "./model.ts";
import { textOf, unreadable } from "./read.ts";
import { OVERRIDE_LABEL, templateCopy } from "./template-copy.ts";
import type { TokenizerOptions } from "./tokenizer/lazy-tokenizer.ts";
import { bareConfigFolder } from "./folders.ts";
import { SUPPLIED_PREFIX, TOKENIZER_CONFIG } from "./pinned-files.ts";
import { EDITION } from "../edition.ts";
import { chosenTransformers, type TransformersOptions } from "../chat/transformers.ts";
import { BASE_PREFIX, baseOf, needsBase, withBase } from "./adapter.ts";
import { statSync, type Stats } from "node:fs";
import { basename, resolve } from "node:path";

export const HUB_PREFIX = "hf:";

export interface SourceOptions extends TransformersOptions {
  /** What relative paths are relative to. The default is the working directory. */
  readonly directory?: string | undefined;
  /** A template file that renders every request, in place of the model's own. */
  readonly template?: string | undefined;
  /** A model folder that supplies the ids, as a bare template needs. */
  readonly tokenizer?: string | undefined;
}

/** @internal */
export interface OpenOptions extends SourceOptions, DownloadOptions, TokenizerOptions {}

/** @internal */
export async function openModel(source: string, given: OpenOptions = {}): Promise<LoadedModel> {
  const options = { ...given, transformers: chosenTransformers(given) };
  const locate = (path: string): string => resolve(options.directory ?? "", path);
  const vocabulary = options.tokenizer === undefined ? undefined : tokenizerFolder(locate(options.tokenizer), options);
  const own = source.startsWith(HUB_PREFIX)
    ? await readHub(source.slice(HUB_PREFIX.length), vocabulary, options)
    : await readPath(locate(source), vocabulary, options);
  const isSupplied = vocabulary && !own.folders.some(({ prefix }) => prefix === BASE_PREFIX);
  const files = asRecorded(isSupplied ? withTokenizer(own, readFolder(vocabulary, options)) : own, options);
  const served = options.template === undefined ? files : withOverride(files, locate(options.template));
  return new LoadedModel({ ...served, transformers: options.transformers });
}

async function readHub(
  reference: string,
  vocabulary: ModelFolder | undefined,
  options: OpenOptions,
): Promise<ModelFiles> {
  const { fetchSnapshot } = await import("./hub/snapshot.ts");
  const { path, ...hub } = await fetchSnapshot(reference, options);
  if (hub.file !== undefined) return { ...(await readPath(path, vocabulary, options)), hub };
  const folder = folderAt(path, options, hub.repository);
  return { ...(await readModel(folder, vocabulary, options)), kind: "hub", hub };
}

/** A tokenizer folder stands in for an adapter's base model. Before edition 2, an adapter was read alone. */
async function readModel(
  folder: ModelFolder,
  vocabulary: ModelFolder | undefined,
  options: OpenOptions,
): Promise<ModelFiles> {
  const own = readFolder(folder, options);
  if (!needsBase(folder) || options.edition === 1) return own;
  if (vocabulary) return withBase(own, readFolder(vocabulary, options));
  const base = baseOf(folder, options.directory);
  const { progress } = options;
  const { path, repository } =
    "path" in base
      ? { ...base, repository: undefined }
      : await (await import("./hub/snapshot.ts")).fetchSnapshot(base.hub, { progress });
  return withBase(own, readFolder(folderAt(path, options, repository), options));
}

async function readPath(path: string, vocabulary: ModelFolder | undefined, options: OpenOptions): Promise<ModelFiles> {
  if (existing(path, "model folder or file").isDirectory())
    return readModel(folderAt(path, options), vocabulary, options);
  if (/\.gguf$/i.test(path)) return (await import("./gguf/gguf.ts")).readGguf(path, vocabulary, options);
  if (basename(path) === "tokenizer.json")
    throw new ChatgateError(`${path} holds no template. Name its folder instead.`);
  if (!/\.json$/i.test(path)) return bareFiles(textOf(path), { file: path });
  return {
    ...readFolder(bareConfigFolder(path, options.transformers), options),
    kind: "tokenizer-config",
    path,
    folders: [{ prefix: "", path, bare: true }],
    tokenizer: { available: false, absent: true, reason: `a bare ${TOKENIZER_CONFIG} has no vocabulary` },
  };
}

/** Ids bring goldens, profile keys and findings with them, so a lock from before them is checked without. */
function asRecorded(files: ModelFiles, { edition = EDITION }: OpenOptions): ModelFiles {
  const access = files.tokenizer;
  if (!access.available || access.since <= edition) return files;
  const reason = "the release that recorded the lock could not compute them, and the next `chatgate record` adds them";
  return { ...files, tokenizer: { available: false, absent: files.kind === "gguf", reason, since: access.since } };
}

function folderAt(path: string, { transformers, edition }: OpenOptions, repository?: string): ModelFolder {
  return new ModelFolder(path, { repository, transformers, edition });
}

function tokenizerFolder(path: string, options: OpenOptions): ModelFolder {
  if (existing(path, "tokenizer folder").isDirectory()) return folderAt(path, options);
  throw new ChatgateError(`the tokenizer ${path} is a file. Name the folder that holds tokenizer.json.`);
}

function existing(path: string, what: string): Stats {
  try {
    return statSync(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw unreadable(path, error);
    throw new ChatgateError(`the ${what} ${path} does not exist. Check the path, or fetch the files first.`);
  }
}

/** A bare template, which has no tokens of its own, takes the folder's special and stop tokens as well. */
function withTokenizer(own: ModelFiles, supplier: ModelFiles): ModelFiles {
  const hashes = Object.entries(supplier.fileHashes).map(([name, hash]) => [SUPPLIED_PREFIX + name, hash] as const);
  return {
    ...(own.placeholderTokens ? { ...supplier, kind: own.kind, path: own.path, templates: own.templates } : own),
    folders: [...own.folders, ...supplier.folders.map((folder) => ({ ...folder, prefix: SUPPLIED_PREFIX }))],
    tokenizer: supplier.tokenizer,
    sanitizing: supplier.sanitizing,
    newerTokenizing: supplier.newerTokenizing,
    fileHashes: { ...own.fileHashes, ...Object.fromEntries(hashes) },
    oddities: [...own.oddities, ...supplier.oddities],
  };
}

function withOverride(files: ModelFiles, file: string): ModelFiles {
  existing(file, "template");
  const override = templateCopy({
    label: OVERRIDE_LABEL,
    name: "default",
    role: "override",
    file,
    embedded: false,
    text: textOf(file),
  });
  return { ...files, templates: [...files.templates, override] };
}
