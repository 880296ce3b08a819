import { isJsonArray, isJsonObject, type JsonObject } from "../jinja/json.ts";
import type { ModelFolder } from "./model-folder.ts";
import { readSettings, STANDARD_TOKENS, tokenRule, TOKENS_MAP, type TokenRule } from "./tokenizer/settings.ts";
import { readTokenizerFile, TOKENIZER_FILE } from "./tokenizer/tokenizer-file.ts";
import { TOKENIZER_CONFIG } from "./pinned-files.ts";

const ADDED_TOKENS = "added_tokens.json";

export interface DeclaredToken extends TokenRule {
  readonly file: string;
  /** The key that lists it. */
  readonly key: string;
  readonly id: number | undefined;
}

const known = new WeakMap<ModelFolder, DeclaredToken[]>();

/** Each mention of an added token in a folder, also where the files contradict each other. */
export function declaredTokens(folder: ModelFolder): readonly DeclaredToken[] {
  const tokens = known.get(folder) ?? readTokens(folder);
  known.set(folder, tokens);
  return tokens;
}

/** A vocabulary may have thousands, and this is several times quicker than a spread. */
const declared = (token: JsonObject, file: string, key: string, id: unknown): DeclaredToken =>
  Object.assign(tokenRule(token), { file, key, id: Number(id) });

function readTokens(folder: ModelFolder): DeclaredToken[] {
  const config = folder.json(TOKENIZER_CONFIG);
  const map = folder.json(TOKENS_MAP);
  const decoder = config["added_tokens_decoder"];
  const inConfig = Object.entries(isJsonObject(decoder) ? decoder : {}).flatMap(([id, token]) =>
    isJsonObject(token) ? declared(token, TOKENIZER_CONFIG, "added_tokens_decoder", id) : [],
  );
  const inList = Object.entries(folder.json(ADDED_TOKENS)).map(([content, id]) =>
    declared({ content }, ADDED_TOKENS, content, id),
  );
  const { named, unnamed } = readSettings(folder);
  // A class supplies standard tokens of its own, which no file declares.
  const stated = [...named].filter(([key]) => key in config || key in map || !STANDARD_TOKENS.includes(key));
  const listKey = "extra_special_tokens" in config ? "extra_special_tokens" : "additional_special_tokens";
  const specials = [...stated, ...unnamed.map((token) => [listKey, token] as const)].map(([key, token]) => ({
    ...token,
    special: true,
    file: key in map && !(key in config) ? TOKENS_MAP : TOKENIZER_CONFIG,
    key,
    id: undefined,
  }));
  const inFile = folder.has(TOKENIZER_FILE) ? listedTokens(TOKENIZER_FILE, readTokenizerFile(folder).pipeline) : [];
  return [...inFile, ...inConfig, ...inList, ...specials];
}

export function listedTokens(file: string, { added_tokens: listed }: JsonObject): DeclaredToken[] {
  const tokens = isJsonArray(listed) ? listed.filter(isJsonObject) : [];
  return tokens.map((token) => declared(token, file, "added_tokens", token["id"]));
}
