import { ChatgateError } from "../../chat/errors.ts";
import { sha256 } from "../hash.ts";
import type { ModelFolder } from "../model-folder.ts";
import type { ModelFiles, Oddity, StopList, TemplateCopy } from "../model.ts";
import { labelled, templateCopy } from "../template-copy.ts";
import { readHeader } from "./header.ts";
import { TEMPLATE_KEY, type Metadata } from "./metadata.ts";
import { shardsOf } from "./shards.ts";
import { STOP_SPELLINGS } from "./stop-spellings.ts";
import { disagreement, splitMarkers, TOKENIZER_PREFIX, vocabularyIn, type GgufVocabulary } from "./vocabulary.ts";
import type { TokenizerOptions } from "../tokenizer/lazy-tokenizer.ts";
import { headerFaults } from "./header-faults.ts";
import { withoutByteOrderMark } from "./byte-order-marks.ts";
import { KEYS, readGgufSettings } from "./settings.ts";
import { ggufTokenizer, TABLES_PIN } from "./definition.ts";
import { defineTokenizer } from "../tokenizer/definition.ts";
import { readSettings } from "../tokenizer/settings.ts";
import { existsSync } from "node:fs";

/** The defaults for sampling, and what other programs than llama.cpp may tokenize by. */
const OTHER_SETTING = /^(general\.sampling\.|tokenizer\.(?!ggml\.|chat_template))/;
const TABLES = ["tokens", "token_type", "scores", "merges"];
const STOP_KEYS = ["eos", "eot", "eom"];
/** Each template variable, and the header's name for that token. */
const VARIABLES = { bos: "bos", eos: "eos", unk: "unknown", sep: "seperator", pad: "padding", mask: "mask" };

/** Reads the header alone. `tokenizerFolder` is compared with the vocabulary there. */
export async function readGguf(
  named: string,
  tokenizerFolder: ModelFolder | undefined,
  options: TokenizerOptions,
): Promise<ModelFiles> {
  const [path = named] = shardsOf(named);
  if (!existsSync(path))
    throw new ChatgateError(`${path} does not exist, and only the first shard of a split GGUF holds its templates.`);
  return ggufFiles(path, await readHeader(path), tokenizerFolder, options);
}

export function ggufFiles(
  path: string,
  metadata: Metadata,
  tokenizerFolder?: ModelFolder,
  options: TokenizerOptions = {},
): ModelFiles {
  const vocabulary = vocabularyIn(metadata);
  const idOf = (name: string): number => Number(metadata[`${TOKENIZER_PREFIX}${name}_token_id`]);

  const templates = templatesIn(metadata, path);
  const variables = Object.entries(VARIABLES).map(([variable, name]) => [
    `${variable}_token`,
    vocabulary.tokens[idOf(name)],
  ]);
  const declared = metadata[KEYS.addBos];
  const declaresAddBos = typeof declared === "boolean" ? declared : undefined;
  const settings = readGgufSettings(metadata);
  const fileHashes = headerHashes(metadata);
  return {
    kind: "gguf",
    folders: [],
    path,
    templates,
    specialTokens: Object.fromEntries(variables.filter((entry): entry is [string, string] => entry[1] !== undefined)),
    placeholderTokens: false,
    fileHashes,
    stopLists: [stopList(STOP_KEYS.map(idOf), vocabulary)],
    declaresAddBos,
    addsBos: "reason" in settings ? declaresAddBos : settings.addsBos,
    addsEos: metadata[`${TOKENIZER_PREFIX}add_eos_token`] === true,
    generationConfig: undefined,
    tokenizer: ggufTokenizer({ path, fileHashes }, metadata, options),
    header: () => metadata,
    oddities: [...oddities(path, vocabulary, templates, tokenizerFolder), ...headerFaults(path, metadata, templates)],
  };
}

function templatesIn(metadata: Metadata, file: string): TemplateCopy[] {
  return Object.entries(metadata).flatMap(([key, text]) => {
    const match = TEMPLATE_KEY.exec(key);
    if (!match) return [];
    if (typeof text !== "string") throw new ChatgateError(`${key} in ${file} is not a string.`);
    const name = match[1] ?? "default";
    // llama.cpp takes its default template from the plain key only.
    const role = match[1] === "default" ? "shadowed" : "loaded";
    return templateCopy({ label: labelled(role, { file: "gguf", name }), name, role, file, embedded: true, text });
  });
}

function headerHashes(metadata: Metadata) {
  const keys = Object.keys(metadata)
    .filter((key) => key.startsWith(TOKENIZER_PREFIX))
    .toSorted();
  const hashOf = (tables: boolean): string => {
    const entries = keys
      .filter((key) => TABLES.includes(key.slice(TOKENIZER_PREFIX.length)) === tables)
      .map((key) => [key, metadata[key]]);
    return sha256(JSON.stringify(entries, pinned));
  };
  const others = Object.keys(metadata)
    .filter((key) => OTHER_SETTING.test(key))
    .toSorted()
    .map((key) => [key, metadata[key]]);
  return {
    [TABLES_PIN]: hashOf(true),
    "gguf:tokenizer-settings": hashOf(false),
    ...(others.length > 0 && { "gguf:other-settings": sha256(JSON.stringify(others, pinned)) }),
  };
}

function pinned(_: string, value: unknown): unknown {
  if (typeof value === "string") return withoutByteOrderMark(value);
  return typeof value === "bigint" ? Number(value) : value;
}

/** As spellings, which mean something even with no tokenizer at hand. */
function stopList(ids: readonly number[], { tokens }: GgufVocabulary): StopList {
  const stated = ids.flatMap((id) => tokens[id] ?? []);
  const spelled = tokens.filter((token) => STOP_SPELLINGS.has(token));
  return { file: "the GGUF header", effective: true, tokens: [...new Set([...stated, ...spelled])] };
}

function oddities(
  file: string,
  vocabulary: GgufVocabulary,
  templates: readonly TemplateCopy[],
  folder: ModelFolder | undefined,
): Oddity[] {
  const found: Oddity[] = [];
  const definition = folder && defineTokenizer(folder, readSettings(folder));
  const difference = definition && !("reason" in definition) && disagreement(vocabulary, definition);
  if (difference) found.push({ rule: "vocabulary-mismatch", file, message: difference });
  const split = splitMarkers(
    vocabulary,
    templates.map(({ text }) => text),
  );
  if (split.length > 0) {
    found.push({
      rule: "tokenizer-config",
      file,
      message: `the GGUF types ${split.join(", ")} as ordinary text, so llama.cpp splits the template's own markers`,
    });
  }
  return found;
}
