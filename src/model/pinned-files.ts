// Which files of a model can affect prompts, ids or stopping. A test compares them with those that transformers opens.
import type { Edition } from "../edition.ts";
import { importedNames, namedCode, namedFiles, quotedNames } from "./references.ts";

export const MODEL_CONFIG = "config.json";
export const TOKENIZER_CONFIG = "tokenizer_config.json";
export const GENERATION_CONFIG = "generation_config.json";
export const NAMED_TEMPLATES = "additional_chat_templates";
export const CUSTOM_GENERATE = "custom_generate";
/** Starts the name of a file that comes from the tokenizer folder, not from the source. */
export const SUPPLIED_PREFIX = "tokenizer:";

export const TEMPLATE_FILE = new RegExp(String.raw`^(chat_template\.(jinja|json)|${NAMED_TEMPLATES}/[^/\\]*\.jinja)$`);
/** SentencePiece, tiktoken and Tekken files. */
export const FOREIGN_VOCABULARY = /^([^/\\]+\.(model(\.v\w+)?|tiktoken)|tekken\.json)$/;
export const WEIGHTS = /^([^/]+\.(safetensors|gguf|pth?|onnx)|[^/]*model[^/]*\.bin)$/;

const FIRST_EDITION = [
  TEMPLATE_FILE,
  FOREIGN_VOCABULARY,
  /^((|generation_|processor_|tokenizer_)config|special_tokens_map|added_tokens)\.json$/,
  /^(tokenizer(\.[\w.]+)?\.json|vocab\.(json|txt)|merges\.txt)$/,
  /^[^/\\]*tokeniz[^/\\]*\.py$/,
];
const FIRST_HEADER_PARTS = /^gguf:(vocabulary|tokenizer-settings)$/;
const SECOND_EDITION = [
  /^((video_)?preprocessor|audio_tokenizer|adapter)_config\.json$/,
  // The tables of single tokenizer classes.
  /^(\w+_vocab|vocab-(src|tgt)|word_(shape|pronunciation)|normalizer|emoji|byte_maps)\.json$/,
  /^(bpe\.codes|dict\.txt|[^/\\]+\.(spm|tokenizer))$/,
  new RegExp(String.raw`^${CUSTOM_GENERATE}/(generate\.py|requirements\.txt)$`),
];
/** A processor keeps each further tokenizer in a folder, such as `decoder_tokenizer/`. */
const TOKENIZER_FOLDER = /^\w+_tokenizer\//;
/** Code may name these, but they are weights, their index, or for people to read. */
const NEVER_PINNED = /\.(bin|ckpt|h5|np[yz]|index\.json|md|pdf|png|jpe?g|gif|svg|webp)$/i;

/** A local folder or a Hub commit. Names start at its root and are joined with `/`. */
export interface FileTree {
  /** The files at the root, and in each folder, ending in `/`, that `enters` accepts. */
  names(enters: (folder: string) => boolean): readonly string[];
  /** Undefined for a file that has not been downloaded yet. */
  read(name: string): Buffer | undefined;
}

/** The edition that began to pin a file, named as in a lock. */
export function pinnedSince(name: string): Edition {
  const own = name.startsWith(SUPPLIED_PREFIX) ? name.slice(SUPPLIED_PREFIX.length) : name;
  const kinds = /^\w+:/.test(own) ? [FIRST_HEADER_PARTS] : FIRST_EDITION;
  return kinds.some((kind) => kind.test(own)) ? 1 : 2;
}

/** The hashes that a lock or a manifest of that edition would list. */
export function pinnedIn(edition: number, hashes: Readonly<Record<string, string>>): Record<string, string> {
  return Object.fromEntries(Object.entries(hashes).filter(([name]) => pinnedSince(name) <= edition));
}

export const isConfig = (name: string): boolean => /config(\.[^/]+)?\.json$/.test(name);

/** Whether a loader looks for a file of this name, though no other file names it. */
export function isModelFile(name: string): boolean {
  const own = name.replace(TOKENIZER_FOLDER, "");
  return [...FIRST_EDITION, ...SECOND_EDITION].some((kind) => kind.test(own));
}

/** The files that a loader looks for, and all that those lead to. */
export function pinnedNames(tree: FileTree): string[] {
  const isSearched = (folder: string): boolean =>
    [`${NAMED_TEMPLATES}/`, `${CUSTOM_GENERATE}/`].includes(folder) || folder.replace(TOKENIZER_FOLDER, "") === "";
  const pinned = new Set(tree.names(isSearched).filter(isModelFile));
  let all: readonly string[] | undefined;
  for (const name of pinned) {
    const isReached = reachedFrom(name, tree);
    if (!isReached) continue;
    all ??= tree.names((folder) => !/(^|\/)(\.|__pycache__\/)/.test(folder));
    for (const other of all) if (isReached(other) && !isLeftOut(other)) pinned.add(other);
  }
  return [...pinned];
}

const baseName = (name: string): string => name.slice(name.lastIndexOf("/") + 1);
const isLeftOut = (name: string): boolean => WEIGHTS.test(baseName(name)) || NEVER_PINNED.test(name);

/** Undefined for a file that names no other. Names are matched loosely, since a spare pin is the lesser fault. */
function reachedFrom(name: string, tree: FileTree): ((other: string) => boolean) | undefined {
  const isCode = name.endsWith(".py");
  const bytes = isCode || isConfig(name) ? tree.read(name) : undefined;
  if (!bytes) return undefined;
  const files = new Set((isCode ? quotedNames(bytes) : namedFiles(bytes)).flatMap((path) => path.split("/")));
  const modules = new Set(
    isCode ? importedNames(bytes) : namedCode(bytes).flatMap(({ module }) => module.split(/[./]/)),
  );
  if (files.size + modules.size === 0) return undefined;
  // Python cannot import from a folder such as `checkpoint-500`, which holds copies under the same names.
  const isInReach = (folder: string): boolean =>
    /^\w+$/.test(folder) || files.has(folder) || modules.has(folder) || name.split("/").includes(folder);
  return (other) => {
    const module = /([^/]+?)(?:\/__init__)?\.py$/.exec(other)?.[1];
    const isNamed = files.has(baseName(other)) || (module !== undefined && modules.has(module));
    return isNamed && other.split("/").slice(0, -1).every(isInReach);
  };
}
