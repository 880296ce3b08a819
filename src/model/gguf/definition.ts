import { quote } from "../../jinja/visible.ts";
import { sha256 } from "../hash.ts";
import type { Behaviour, Definition, Unsupported } from "../tokenizer/definition.ts";
import { bpeTables, idsByToken, type Merge } from "../tokenizer/merges.ts";
import { BYTE_FALLBACK, byteLevel, isolate, PLAIN_BPE, sequence, SPACE_MARKS } from "../tokenizer/rebuilds.ts";
import type { Metadata } from "./metadata.ts";
import { PRE_TOKENIZERS, withOlderUnicode, type PreTokenizer } from "./pre-tokenizers.ts";
import { scoredMerges, tiedRivals } from "./scored-merges.ts";
import { KEYS, readGgufSettings } from "./settings.ts";
import { specialTokensOf } from "./special-tokens.ts";
import { TOKEN_TYPES, vocabularyIn, type GgufVocabulary } from "./vocabulary.ts";
import type { ModelFiles, TokenizerAccess } from "../model.ts";
import { LazyTokenizer, type TokenizerOptions } from "../tokenizer/lazy-tokenizer.ts";

type Cutting = Pick<Behaviour, "pipeline" | "model" | "byteLevel">;

export interface Setting {
  readonly key: string;
  readonly value: string | boolean;
  readonly cutting: Cutting;
}

/** The name under which a lock pins the header's tables. */
export const TABLES_PIN = "gguf:vocabulary";

/** The tokenizer that llama.cpp builds from a header, or why we cannot build the same. */
export function ggufTokenizer(
  { path, fileHashes }: Pick<ModelFiles, "path" | "fileHashes">,
  metadata: Metadata,
  options: TokenizerOptions,
): TokenizerAccess {
  const definition = defineGgufTokenizer(metadata, fileHashes[TABLES_PIN]);
  if ("reason" in definition) return { available: false, absent: true, reason: definition.reason };
  const tokenizer = new LazyTokenizer({ key: definition.key, where: path, define: () => definition }, options);
  return { available: true, tokenizer, since: 2 };
}

function defineGgufTokenizer(metadata: Metadata, tablesHash: string | undefined): Definition | Unsupported {
  const settings = readGgufSettings(metadata);
  if ("reason" in settings) return settings;
  const { preTokenizer, addsSpace, addsBos, bosId, modelName } = settings;
  const vocabulary = vocabularyIn(metadata);
  const { tokens, types } = vocabulary;
  if (tokens.length === 0) return { reason: `the GGUF has no ${KEYS.tokens}` };
  if (preTokenizer && !Array.isArray(metadata[KEYS.merges])) return { reason: `the GGUF has no ${KEYS.merges}` };
  const addedTokens = specialTokensOf(vocabulary, modelName);
  const rivals = preTokenizer ? undefined : tiedRivals(vocabulary, addedTokens);
  if (rivals) {
    const [first, second] = rivals.map((token) => quote(token));
    return {
      reason: `${KEYS.scores} ranks ${first} and ${second} alike, and chatgate cannot break such a tie as llama.cpp does`,
    };
  }

  const behaviour: Behaviour = {
    ...(preTokenizer ? byWords(preTokenizer) : bySentence(addsSpace)),
    addedTokens,
    firstAppendedId: types.findLastIndex((type) => type === TOKEN_TYPES.normal) + 1,
    prefix: addsBos && bosId !== undefined ? tokens[bosId] : undefined,
    splitsSpecialTokens: false,
    unsupportedText: undefined,
  };
  const tables = (): Buffer => {
    const ids = idsByToken(tokens);
    return bpeTables(ids, preTokenizer ? listedMerges(vocabulary, ids) : scoredMerges(vocabulary, addedTokens));
  };
  return { key: sha256(JSON.stringify([tablesHash, behaviour])), behaviour, tables };
}

/** Each other way of cutting text that one key of this header could ask for. */
export function otherSettings(metadata: Metadata): Setting[] {
  const settings = readGgufSettings(metadata);
  if ("reason" in settings) return [];
  const { preTokenizer: own, addsSpace } = settings;
  if (!own) return [{ key: KEYS.addSpace, value: !addsSpace, cutting: bySentence(!addsSpace) }];
  const others = PRE_TOKENIZERS.filter((other) => other !== own && other.characters === own.characters);
  return others.map((other) => ({ key: KEYS.pre, value: other.names[0], cutting: byWords(other) }));
}

function byWords({ patterns, wholeWords, characters }: PreTokenizer): Cutting {
  const cuts = patterns.map((pattern) => isolate(withOlderUnicode(pattern)));
  return {
    pipeline: characters
      ? { normalizer: SPACE_MARKS, pre_tokenizer: sequence(...cuts) }
      : { pre_tokenizer: sequence(...cuts, byteLevel(false, false)) },
    model: { ...PLAIN_BPE, ...(characters && BYTE_FALLBACK), ignore_merges: wholeWords ?? false },
    byteLevel: !characters,
  };
}

/** The space goes before the text and after each special token. */
function bySentence(addsSpace: boolean): Cutting {
  const normalizers = [...(addsSpace ? [{ type: "Prepend", prepend: "▁" }] : []), SPACE_MARKS];
  return {
    pipeline: { normalizer: { type: "Sequence", normalizers } },
    model: { ...PLAIN_BPE, ...BYTE_FALLBACK },
    byteLevel: false,
  };
}

/** llama.cpp takes the first of two equal merges, and bears with one that makes no token. The library does neither. */
function listedMerges({ merges }: GgufVocabulary, ids: ReadonlyMap<string, number>): Merge[] {
  return Array.from(new Set(merges), (merge): Merge => {
    const space = merge.indexOf(" ", 1);
    return [merge.slice(0, space), merge.slice(space + 1)];
  }).filter(([left, right]) => ids.has(left) && ids.has(right) && ids.has(left + right));
}
