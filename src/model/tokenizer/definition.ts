import { isJsonArray, isJsonObject, type JsonObject } from "../../jinja/json.ts";
import { sha256 } from "../hash.ts";
import { FOREIGN_VOCABULARY } from "../pinned-files.ts";
import type { ModelFolder } from "../model-folder.ts";
import type { Oddity } from "../model.ts";
import { refusePointer } from "../read.ts";
import { addedTokens, fileTokens } from "./added-tokens.ts";
import { GENERIC_CLASS } from "./classes.ts";
import { asksForMistralFix, MISTRAL_FIX_ABOVE, withMistralFix } from "./mistral-regex.ts";
import { PLAIN_BPE, REBUILDS, type Rebuild } from "./rebuilds.ts";
import { TOKENIZER_CONFIG, type Settings, type TokenRule } from "./settings.ts";
import { parseTables, readTokenizerFile, readVocabAndMerges, type TokenizerFile } from "./tokenizer-file.ts";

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
  readonly oddities: readonly Oddity[];
}

/** Why we cannot build the tokenizer that the real program builds. */
export interface Unsupported {
  readonly reason: string;
}

/** The tokenizer that AutoTokenizer builds from a folder, or why we cannot build the same. */
export function defineTokenizer(folder: ModelFolder, settings: Settings): FolderDefinition | Unsupported {
  const { className, values } = settings;
  const rebuild = REBUILDS[className]?.(settings);
  const file = vocabularyFile(folder, rebuild);
  const reason = obstacle(settings, file, rebuild);
  if (!file || reason !== undefined) return { reason: reason ?? missingVocabulary(folder) };

  const inFile = fileTokens(file.pipeline);
  const tokens = addedTokens(folder, settings, inFile, rebuild);
  const preTokenizer = rebuild ? rebuild.preTokenizer : file.pipeline["pre_tokenizer"];
  const fixed = asksForMistralFix(folder, values) && vocabularySize(file, tokens) > MISTRAL_FIX_ABOVE;
  const addsBos = file.names.includes("tokenizer.json") ? rebuild?.addsBos : Boolean(values["add_bos_token"]);
  const behaviour: Behaviour = {
    pipeline: {
      normalizer: rebuild ? rebuild.normalizer : file.pipeline["normalizer"],
      pre_tokenizer: fixed ? withMistralFix(preTokenizer) : preTokenizer,
      post_processor: addsBos === undefined ? file.pipeline["post_processor"] : null,
    },
    model: rebuild ? { ...PLAIN_BPE, ...rebuild.bpe } : file.model,
    addedTokens: tokens,
    byteLevel: rebuild?.byteLevel || isByteLevel(file),
    prefix: addsBos ? settings.named.get("bos_token")?.content : undefined,
    splitsSpecialTokens: Boolean(values["split_special_tokens"]),
    unsupportedText: rebuild?.unsupportedText,
  };
  return {
    key: sha256(JSON.stringify([file.names.map((name) => folder.hash(name)), behaviour])),
    behaviour,
    tables: () => file.tables(),
    file,
    oddities: accidents(className, file, behaviour).map((message) => ({
      rule: "tokenizer-config",
      file: folder.file(TOKENIZER_CONFIG),
      message,
    })),
  };
}

function vocabularyFile(folder: ModelFolder, rebuild: Rebuild | undefined): TokenizerFile | undefined {
  if (folder.has("tokenizer.json")) return readTokenizerFile(folder);
  const foreign = folder.names.filter((name) => FOREIGN_VOCABULARY.test(name));
  for (const name of foreign) refusePointer(folder.file(name), folder.bytes(name));
  const paired = rebuild?.byteLevel && foreign.length === 0 && folder.has("vocab.json") && folder.has("merges.txt");
  return paired ? readVocabAndMerges(folder) : undefined;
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
  if (!rebuild && className !== GENERIC_CLASS) return `chatgate cannot reproduce the class ${className}`;
  const type = file?.model["type"] ?? "BPE";
  if (rebuild && type !== "BPE")
    return `${className} expects a BPE vocabulary, but tokenizer.json holds ${JSON.stringify(type)}`;
  return undefined;
}

function vocabularySize(file: TokenizerFile, added: readonly TokenRule[]): number {
  return new Set([...Object.keys(parseTables(file)["vocab"] ?? {}), ...added.map(({ content }) => content)]).size;
}

function isByteLevel({ pipeline }: TokenizerFile): boolean {
  return JSON.stringify([pipeline["pre_tokenizer"], pipeline["decoder"]]).includes('"type":"ByteLevel"');
}

/** We tokenize as transformers does even when it is plainly not what the model's authors meant. */
function accidents(className: string, file: TokenizerFile, behaviour: Behaviour): string[] {
  const messages: string[] = [];
  if (behaviour.byteLevel && behaviour.model["byte_fallback"] && className !== GENERIC_CLASS) {
    messages.push(
      `transformers reads this byte-level vocabulary as a ${className}, which drops spaces and text that is not ASCII`,
    );
  }
  const kept = new Set(behaviour.addedTokens.map(({ content }) => content));
  const lost = [...fileTokens(file.pipeline).values()].filter(({ content }) => !kept.has(content));
  if (lost[0]) {
    messages.push(
      `"added_tokens_decoder" leaves out ${lost.length} of the tokens that tokenizer.json adds, such as ${lost[0].content}, so ${className} splits them and later ids may shift`,
    );
  }
  if (behaviour.splitsSpecialTokens) {
    messages.push(`"split_special_tokens" makes transformers encode the template's own markers as ordinary text`);
  }
  return messages;
}
