import { messageOf } from "../../../chat/errors.ts";
import { isJsonArray, isJsonObject, type Json } from "../../../jinja/json.ts";
import { quote } from "../../../jinja/visible.ts";
import { perContent } from "../../content.ts";
import type { ModelFolder } from "../../model-folder.ts";
import type { Oddity } from "../../model.ts";
import { jsonObjectOf } from "../../read.ts";
import type { Unsupported } from "../definition.ts";
import { readSettings } from "../settings.ts";
import { parseTables, type TokenizerFile } from "../tokenizer-file.ts";
import type { Converted } from "./converted.ts";
import { rankedFile, rankedTokens, type Ranked } from "./ranked.ts";
import { fileTokens } from "../added-tokens.ts";

export const TEKKEN = "tekken.json";

/** What mistral-common takes for a file that lists no special tokens. */
const EARLY_SPECIAL_TOKENS = `<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS]
  [/TOOL_RESULTS] [TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] [SYSTEM_PROMPT]
  [/SYSTEM_PROMPT] [TOOL_CONTENT]`.split(/\s+/);
const MOST_SPECIAL_TOKENS = 100_000;

interface Tekken extends Ranked {
  /** The special tokens that the file itself lists. */
  readonly listed: readonly string[];
}

const textsUnder = (list: Json | undefined, key: string): string[] =>
  (isJsonArray(list) ? list : []).flatMap((entry) =>
    isJsonObject(entry) && typeof entry[key] === "string" ? entry[key] : [],
  );

const readTekken = perContent((bytes): Tekken | Unsupported => {
  let json;
  try {
    json = jsonObjectOf(TEKKEN, bytes);
  } catch (error) {
    return { reason: messageOf(error).replace(/\.$/, "") };
  }
  const {
    pattern,
    default_vocab_size: size,
    default_num_special_tokens: specials,
  } = isJsonObject(json["config"]) ? json["config"] : {};
  if (
    typeof pattern !== "string" ||
    typeof size !== "number" ||
    typeof specials !== "number" ||
    specials > MOST_SPECIAL_TOKENS
  ) {
    return { reason: `"config" in ${TEKKEN} needs a pattern, a default_vocab_size and a default_num_special_tokens` };
  }
  const ranked = textsUnder(json["vocab"], "token_bytes").slice(0, size - specials);
  if (ranked.length < size - specials) return { reason: `${TEKKEN} has fewer tokens than its default_vocab_size` };
  const listed = textsUnder(json["special_tokens"], "token_str");
  const named = json["special_tokens"] == null ? EARLY_SPECIAL_TOKENS : listed;
  const before = Array.from({ length: specials }, (_, id) => named[id] ?? `<SPECIAL_${id}>`);
  return { pattern, ranked, before, after: [], listed };
});

/** mistral-common starts a text with BOS and knows these tokens by their spelling, with no config. */
export function convertTekken(folder: ModelFolder): Converted | Unsupported {
  const tekken = readTekken(folder.bytes(TEKKEN));
  if ("reason" in tekken) return tekken;
  const known = Object.entries({ bos_token: "<s>", eos_token: "</s>", unk_token: "<unk>", pad_token: "<pad>" });
  const defaults = Object.fromEntries(known.filter(([, token]) => tekken.before.includes(token)));
  return { file: rankedFile(TEKKEN, tekken), settings: readSettings(folder, { ...defaults, add_bos_token: true }) };
}

/** Servers take one file or the other, so where a folder has both they must give the same ids. */
export function tekkenDisagreements(
  folder: ModelFolder,
  file: TokenizerFile,
  preTokenizer: Json | undefined,
): Oddity[] {
  const tekken = folder.has(TEKKEN) && readTekken(folder.bytes(TEKKEN));
  if (!tekken || "reason" in tekken) return [];
  const fault = (key: string, found: string, right: string): Oddity => ({
    rule: "tokenizers-disagree",
    file: folder.file("tokenizer.json"),
    key,
    message: `${key} in tokenizer.json ${found}, so it gives other ids than ${TEKKEN}; the right value is ${right}`,
  });
  const faults: Oddity[] = [];
  if (!JSON.stringify(preTokenizer ?? null).includes(JSON.stringify(tekken.pattern))) {
    const right = `config.pattern of ${TEKKEN}, ${tekken.pattern}`;
    faults.push({ ...fault("pre_tokenizer", "splits by another regex", right), setting: "pre_tokenizer" });
  }
  const ids = new Map<string, unknown>(Object.entries(parseTables(file)["vocab"] ?? {}));
  for (const [id, { content }] of fileTokens(file.pipeline)) ids.set(content, id);
  const compare = (key: string, first: number, tokens: readonly string[]): void => {
    const index = tokens.findIndex((token, at) => ids.get(token) !== first + at);
    const token = tokens[index];
    if (token === undefined) return;
    const found = ids.has(token) ? `gives ${quote(token)} the id ${Number(ids.get(token))}` : `lacks ${quote(token)}`;
    faults.push(fault(key, found, `the id ${first + index}`));
  };
  compare("added_tokens", 0, tekken.listed);
  compare("model.vocab", tekken.before.length, rankedTokens(tekken));
  return faults;
}
