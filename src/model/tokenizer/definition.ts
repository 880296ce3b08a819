import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { sha256 } from "../hash.ts";
import { FOREIGN_VOCABULARY, TOKENIZER_CONFIG } from "../pinned-files.ts";
import type { ModelFolder } from "../model-folder.ts";
import type { Oddity } from "../model.ts";
import { refusePointer } from "../read.ts";
import { addedTokens, fileTokens } from "./added-tokens.ts";
import { GENERIC_CLASS } from "./classes.ts";
import { asksForMistralFix, MISTRAL_FIX_ABOVE, withMistralFix } from "./mistral-regex.ts";
import { PLAIN_BPE, REBUILDS, type Rebuild } from "./rebuilds.ts";
import { type Settings, type TokenRule } from "./settings.ts";
import { parseTables, readTokenizerFile, readVocabAndMerges, type TokenizerFile } from "./tokenizer-file.ts";
import type { Edition } from "../../edition.ts";
import { convertedVocabulary } from "./formats/converted.ts";
import { accidents, isByteLevel } from "./accidents.ts";
import { TEKKEN, tekkenDisagreements } from "./formats/tekken.ts";

/** Everything that decides how a model tokenizes, short of the tables. */
export interface Behaviour {
  /** As in tokenizer.json, less `added_tokens` and `model`. */
  readonly pipeline: JsonObject;
  readonly model: JsonObject;
  readonly addedTokens: readonly TokenRule[];
  /** Where added tokens lie within the tables, the id at which those after the ordinary ones begin. */
  readonly firstAppendedId?: number;
  readonly byteLevel: boolean;
  /** The token that goes first, where the class rather than the post-processor says so. */
  readonly prefix: string | undefined;
  readonly splitsSpecialTokens: boolean;
  readonly unsupportedText: string | undefined;
}

export interface Definition {
  readonly key: string;
  readonly behaviour: Behaviour;
  /** The members `"vocab":…,"merges":…`, as JSON text. */
  readonly tables: () => Buffer;
}

export interface FolderDefinition extends Definition {
  readonly file: TokenizerFile;
  /** With what the vocabulary's own file adds to the config. */
  readonly settings: Settings;
  /** The edition that first gave ids for such files. */
  readonly since: Edition;
  readonly oddities: readonly Oddity[];
}

/** Why we cannot build the tokenizer that the real program builds. */
export interface Unsupported {
  readonly reason: string;
}

/** The tokenizer that AutoTokenizer builds from a folder, or why we cannot build the same. */
export function defineTokenizer(folder: ModelFolder, configured: Settings): FolderDefinition | Unsupported {
  const { className } = configured;
  const ownRebuild = REBUILDS[className]?.(configured);
  const library = libraryVocabulary(folder, ownRebuild);
  const found = library
    ? { file: library, settings: configured, rebuild: ownRebuild }
    : convertedVocabulary(folder, configured, ownRebuild);
  const reason = obstacle(configured, found && !("reason" in found) ? found.file : undefined, ownRebuild);
  if (reason !== undefined || !found) return { reason: reason ?? missingVocabulary(folder) };
  if ("reason" in found) return found;

  const { file, settings, rebuild } = found;
  const { values } = settings;
  const tokens = addedTokens(folder, settings, fileTokens(file.pipeline), rebuild);
  const preTokenizer = rebuild ? rebuild.preTokenizer : file.pipeline["pre_tokenizer"];
  const fixed = asksForMistralFix(folder, values) && vocabularySize(file, tokens) > MISTRAL_FIX_ABOVE;
  const hasJson = file.names.includes("tokenizer.json");
  const addsBos =
    hasJson || (!library && rebuild?.addsBos !== undefined) ? rebuild?.addsBos : Boolean(values["add_bos_token"]);
  const behaviour: Behaviour = {
    pipeline: {
      normalizer: rebuild?.unigram
        ? precompiledIn(file.pipeline["normalizer"])
        : (rebuild ?? file.pipeline)["normalizer"],
      pre_tokenizer: fixed ? withMistralFix(preTokenizer) : preTokenizer,
      post_processor: addsBos === undefined ? file.pipeline["post_processor"] : null,
    },
    model: rebuild ? modelOf(rebuild) : file.model,
    addedTokens: tokens,
    byteLevel: rebuild?.byteLevel || isByteLevel(file),
    prefix: addsBos ? settings.named.get("bos_token")?.content : undefined,
    splitsSpecialTokens: Boolean(values["split_special_tokens"]),
    unsupportedText: rebuild?.unsupportedText,
  };
  // A conversion's tables also depend on the release of transformers, and on the tokens that the config renames.
  const converter = library ? [] : [folder.transformers, values];
  return {
    key: sha256(JSON.stringify([file.names.map((name) => folder.hash(name)), behaviour, ...converter])),
    behaviour,
    tables: () => file.tables(),
    file,
    settings,
    since: library && !rebuild?.unigram ? 1 : 2,
    oddities: [
      ...accidents(folder, settings, file, behaviour),
      ...(hasJson ? tekkenDisagreements(folder, file, (fixed ? behaviour : file).pipeline["pre_tokenizer"]) : []),
    ],
  };
}

/** The files that the tokenizers library writes. */
function libraryVocabulary(folder: ModelFolder, rebuild: Rebuild | undefined): TokenizerFile | undefined {
  if (folder.has("tokenizer.json")) return readTokenizerFile(folder);
  const foreign = folder.names.filter((name) => FOREIGN_VOCABULARY.test(name));
  for (const name of foreign) refusePointer(folder.file(name), folder.bytes(name));
  const paired = rebuild?.byteLevel && foreign.length === 0 && folder.has("vocab.json") && folder.has("merges.txt");
  return paired ? readVocabAndMerges(folder) : undefined;
}

function modelOf({ unigram, bpe }: Rebuild): JsonObject {
  return unigram ? { type: "Unigram", unk_id: unigram.unknownId, byte_fallback: false } : { ...PLAIN_BPE, ...bpe };
}

function precompiledIn(normalizer: Json | undefined): Json | undefined {
  const steps = isJsonObject(normalizer) ? [normalizer["normalizers"] ?? normalizer].flat() : [];
  return steps.find((step) => isJsonObject(step) && step["type"] === "Precompiled");
}

function missingVocabulary(folder: ModelFolder): string {
  const other = folder.names.find((name) => FOREIGN_VOCABULARY.test(name) || name.startsWith("vocab."));
  if (other === undefined) return "the folder has no tokenizer.json";
  return `the folder has ${other} but no tokenizer.json, which save_pretrained in transformers can write`;
}

function obstacle(
  { className, values }: Settings,
  file: TokenizerFile | undefined,
  rebuild: Rebuild | undefined,
): string | undefined {
  const code = values["auto_map"];
  if (isJsonArray(code) || (isJsonObject(code) && code["AutoTokenizer"] != null)) {
    return `${TOKENIZER_CONFIG} names remote code in "auto_map", which chatgate never runs`;
  }
  if (values["fast_tokenizer_files"] !== undefined) {
    return `"fast_tokenizer_files" in ${TOKENIZER_CONFIG} makes the ids depend on the version of transformers`;
  }
  // Whatever class is named, mistral-common reads this file in one way.
  if (file?.names.includes(TEKKEN)) return undefined;
  if (!rebuild && className !== GENERIC_CLASS) return `chatgate cannot reproduce the class ${className}`;
  const expected = rebuild?.unigram ? "Unigram" : "BPE";
  const type = file?.model["type"] ?? expected;
  if (rebuild && type !== expected)
    return `${className} expects a ${expected} vocabulary, but ${file?.names.join()} holds ${JSON.stringify(type)}`;
  return undefined;
}

function vocabularySize(file: TokenizerFile, added: readonly TokenRule[]): number {
  return new Set([...Object.keys(parseTables(file)["vocab"] ?? {}), ...added.map(({ content }) => content)]).size;
}
