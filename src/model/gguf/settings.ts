import { quote } from "../../jinja/visible.ts";
import type { Unsupported } from "../tokenizer/definition.ts";
import type { Metadata } from "./metadata.ts";
import { DEFAULT_PRE_TOKENIZER, PRE_TOKENIZERS, type PreTokenizer } from "./pre-tokenizers.ts";
import { TOKENIZER_PREFIX } from "./vocabulary.ts";
import { stringifyJson } from "../../chat/json.ts";

export const KEYS = {
  model: `${TOKENIZER_PREFIX}model`,
  pre: `${TOKENIZER_PREFIX}pre`,
  tokens: `${TOKENIZER_PREFIX}tokens`,
  types: `${TOKENIZER_PREFIX}token_type`,
  scores: `${TOKENIZER_PREFIX}scores`,
  merges: `${TOKENIZER_PREFIX}merges`,
  bos: `${TOKENIZER_PREFIX}bos_token_id`,
  eos: `${TOKENIZER_PREFIX}eos_token_id`,
  addBos: `${TOKENIZER_PREFIX}add_bos_token`,
  addSpace: `${TOKENIZER_PREFIX}add_space_prefix`,
};

interface Kind {
  /** Where the kind itself decides the pre-tokenizer. */
  readonly pre?: string;
  readonly isScored?: true;
  /** The ids that llama.cpp takes where the header has none. */
  readonly bos?: number;
  readonly eos?: number;
}

/** By `tokenizer.ggml.model`. */
const KINDS: ReadonlyMap<unknown, Kind> = new Map<string, Kind>([
  ["gpt2", { bos: 11, eos: 11 }],
  ["llama", { isScored: true, bos: 1, eos: 2 }],
  ["gemma4", { pre: "gemma4" }],
]);
const PRE_TOKENIZERS_WITHOUT_BOS = ["glm4", "chatglm-bpe"];

/** What llama.cpp takes from a header, with its defaults for what is missing. */
export interface GgufSettings {
  /** Undefined for SentencePiece, which has none. */
  readonly preTokenizer: PreTokenizer | undefined;
  readonly preName: string | undefined;
  readonly addsSpace: boolean;
  readonly addsBos: boolean;
  readonly bosId: number | undefined;
  readonly eosId: number | undefined;
  readonly modelName: string;
}

export function shownValue(value: unknown): string {
  return value === undefined ? "unset" : stringifyJson(value);
}

export function readGgufSettings(metadata: Metadata): GgufSettings | Unsupported {
  const text = (key: string): string => (typeof metadata[key] === "string" ? metadata[key] : "");
  const flag = (key: string): boolean | undefined => (typeof metadata[key] === "boolean" ? metadata[key] : undefined);
  const tokens = metadata[KEYS.tokens];
  const idOf = (key: string): number | undefined => {
    const id = Number(metadata[key]);
    return Array.isArray(tokens) && id in tokens ? id : undefined;
  };

  const model = text(KEYS.model);
  const kind = KINDS.get(model);
  if (model === "") return { reason: `the GGUF has no ${KEYS.model}` };
  if (!kind) return { reason: `chatgate does not know the kind of tokenizer ${quote(model)} (${KEYS.model})` };
  const preName = kind.isScored ? undefined : (kind.pre ?? (text(KEYS.pre) || DEFAULT_PRE_TOKENIZER));
  const preTokenizer = PRE_TOKENIZERS.find(({ names }) => names.some((name) => name === preName));
  if (preName !== undefined && !preTokenizer) {
    return { reason: `chatgate does not know the pre-tokenizer ${quote(preName)} (${KEYS.pre})` };
  }
  const { addsBos } = preTokenizer ?? { addsBos: true };
  return {
    preTokenizer,
    preName,
    addsSpace: !preTokenizer && (flag(KEYS.addSpace) ?? true),
    addsBos: addsBos === "always" || (flag(KEYS.addBos) ?? addsBos ?? false),
    bosId: idOf(KEYS.bos) ?? (PRE_TOKENIZERS_WITHOUT_BOS.includes(preName ?? "") ? undefined : kind.bos),
    eosId: idOf(KEYS.eos) ?? kind.eos,
    modelName: text("general.name"),
  };
}
