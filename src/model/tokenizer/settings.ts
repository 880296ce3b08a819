import { ChatgateError } from "../../chat/errors.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import type { ModelFolder } from "../model-folder.ts";
import { chooseClass, defaultTokens } from "./classes.ts";
import { readTokenizerFile } from "./tokenizer-file.ts";
import { NEWER_TRANSFORMERS } from "../../chat/transformers.ts";
import { TOKENIZER_CONFIG } from "../pinned-files.ts";

export const TOKENS_MAP = "special_tokens_map.json";

/** In the order in which those missing from the vocabulary get their ids. */
export const STANDARD_TOKENS = ["bos", "eos", "unk", "sep", "pad", "cls", "mask"].map((name) => `${name}_token`);

const CLASSES_WITH_NULL_PAD = ["GPT2Tokenizer", "CodeGenTokenizer"];

/** An added token, as tokenizer.json spells one. */
export interface TokenRule {
  readonly content: string;
  readonly single_word: boolean;
  readonly lstrip: boolean;
  readonly rstrip: boolean;
  readonly normalized: boolean;
  readonly special: boolean;
}

/** What the tokenizer's class is constructed with. */
export interface Settings {
  readonly className: string;
  /** The tokenizer config, with special_tokens_map.json over it where that is read. */
  readonly values: JsonObject;
  /** The special tokens that are template variables. */
  readonly named: ReadonlyMap<string, TokenRule>;
  readonly unnamed: readonly TokenRule[];
  /** `unnamed` is the config's own list, which nothing replaces. */
  readonly listsExtras: boolean;
  /** The spellings that already count as special when added_tokens.json is read. */
  readonly knownEarly: readonly string[];
}

export function readsTokensMap(folder: ModelFolder): boolean {
  return folder.json(TOKENIZER_CONFIG)["added_tokens_decoder"] === undefined;
}

/** `defaults` are values that the vocabulary's own file supplies. */
export function readSettings(folder: ModelFolder, defaults: JsonObject = {}): Settings {
  const { additional_special_tokens: olderExtras, ...config } = folder.json(TOKENIZER_CONFIG);
  const map = readsTokensMap(folder) ? mapValues(folder.json(TOKENS_MAP)) : {};
  const className = chooseClass(folder, config["tokenizer_class"]);
  const values: JsonObject = { ...defaults, ...defaultTokens(folder, className), ...config, ...map };
  const isNewer = folder.transformers === NEWER_TRANSFORMERS;
  const stated = config["extra_special_tokens"];
  const yields = olderExtras !== undefined && (isNewer ? Object.keys(stated ?? {}).length === 0 : stated === undefined);
  const extras = [yields ? olderExtras : stated, map["extra_special_tokens"]];
  const lastResort =
    map["additional_special_tokens"] === undefined && isNewer && !yields
      ? olderExtras
      : map["additional_special_tokens"];

  const standard = standardEntries({ ...paddingToken(folder, className), ...values });
  const named = new Map<string, TokenRule>();
  for (const [name, value] of [...standard, ...ownEntries(config, map, values, extras)]) {
    const token = specialToken(value);
    if (token) named.set(name, token);
    else
      throw new ChatgateError(
        `"${name}" in ${folder.file(TOKENIZER_CONFIG)} must be a string or an object with "__type": "AddedToken".`,
      );
  }
  const isList = (extra: Json | undefined): boolean => extra !== undefined && !isJsonObject(extra);
  const listed = !isJsonObject(map["extra_special_tokens"]) && extras.some(isList) ? tokensIn(extras) : undefined;
  const early = STANDARD_TOKENS.filter((name) => name in map || typeof config[name] === "string");
  return {
    className,
    values,
    named,
    unnamed: listed ?? tokensIn([lastResort]),
    listsExtras: listed !== undefined,
    knownEarly: [...early.flatMap((name) => named.get(name) ?? []), ...(listed ?? [])].map(({ content }) => content),
  };
}

function tokensIn(lists: readonly (Json | undefined)[]): TokenRule[] {
  return lists.filter(isJsonArray).flatMap((list) => list.flatMap((value) => specialToken(value) ?? []));
}

/** A tokenizer.json that pads supplies `pad_token` where nothing else mentions one. */
function paddingToken(folder: ModelFolder, className: string): JsonObject {
  if (!folder.has("tokenizer.json") || CLASSES_WITH_NULL_PAD.includes(className)) return {};
  const { padding } = readTokenizerFile(folder).pipeline;
  return isJsonObject(padding) ? { pad_token: padding["pad_token"] } : {};
}

type Entry = [name: string, value: Json | undefined];

function standardEntries(values: JsonObject): Entry[] {
  return STANDARD_TOKENS.filter((name) => values[name] != null).map((name) => [name, values[name]]);
}

/** Tokens under names of the model's own. The config's plain strings and named extras outrank the rest. */
function ownEntries(config: JsonObject, map: JsonObject, values: JsonObject, extras: (Json | undefined)[]): Entry[] {
  const isOwn = ([name, value]: Entry): boolean =>
    name.endsWith("_token") && !STANDARD_TOKENS.includes(name) && specialToken(value) !== undefined;
  const entriesOf = (value: Json | undefined): Entry[] => (isJsonObject(value) ? Object.entries(value) : []);
  const [inConfig, inMap] = extras;
  const stated = [
    ...entriesOf(config).filter((entry) => isOwn(entry) && typeof entry[1] === "string"),
    ...entriesOf(inConfig),
  ];
  const others = entriesOf(values).filter(
    (entry) => isOwn(entry) && (typeof config[entry[0]] !== "string" || entry[0] in map),
  );
  return [
    ...others,
    ...(stated.length > 0 ? stated : entriesOf(config["model_specific_special_tokens"])),
    ...entriesOf(inMap),
  ];
}

/** In special_tokens_map.json an object is a special token even without `__type`. */
function mapValues(map: JsonObject): JsonObject {
  const typed = (value: Json | undefined): Json | undefined =>
    isJsonObject(value) && "content" in value ? { ...value, __type: "AddedToken", special: true } : value;
  return Object.fromEntries(
    Object.entries(map).map(([key, value]) => [
      key,
      isJsonArray(value) ? value.map((item) => typed(item) ?? null) : typed(value),
    ]),
  );
}

function specialToken(value: Json | undefined): TokenRule | undefined {
  if (typeof value === "string") return tokenRule({ content: value, special: true });
  return isJsonObject(value) && value["__type"] === "AddedToken" ? tokenRule(value) : undefined;
}

export function tokenRule({ content, single_word, lstrip, rstrip, normalized, special }: JsonObject): TokenRule {
  return {
    content: typeof content === "string" ? content : "",
    single_word: single_word === true,
    lstrip: lstrip === true,
    rstrip: rstrip === true,
    normalized: typeof normalized === "boolean" ? normalized : special !== true,
    special: special === true,
  };
}
