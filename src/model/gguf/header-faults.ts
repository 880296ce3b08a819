import { quote } from "../../jinja/visible.ts";
import type { Oddity, TemplateCopy } from "../model.ts";
import { EMBEDDING_ROWS, type Metadata } from "./metadata.ts";
import { DEFAULT_PRE_TOKENIZER } from "./pre-tokenizers.ts";
import { KEYS, readGgufSettings } from "./settings.ts";
import { TOKEN_TYPES, TOKENIZER_PREFIX, vocabularyIn, type GgufVocabulary } from "./vocabulary.ts";
import { STOP_SPELLINGS } from "./stop-spellings.ts";

type Fault = Pick<Oddity, "key" | "message">;

const LIKE_BOS = /^<s>$|\bbos\b|(begin|start).?of.?(text|sentence)/i;

/** The keys that decide ids or stopping, and that the header gets wrong or leaves to llama.cpp. */
export function headerFaults(file: string, metadata: Metadata, templates: readonly TemplateCopy[]): Oddity[] {
  const faults = [
    ...guessedKeys(metadata, templates).map((fault): Oddity => ({ rule: "gguf-key-guessed", file, ...fault })),
    ...missingIds(metadata).map((fault): Oddity => ({ rule: "id-out-of-range", file, ...fault })),
  ];
  return faults.map((fault) =>
    rightId(fault.key, metadata, templates) === undefined ? fault : { ...fault, setting: fault.key },
  );
}

/** For the key of the BOS or the EOS, if only one token can be that. */
export function rightId(
  key: string | undefined,
  metadata: Metadata,
  templates: readonly TemplateCopy[],
): number | undefined {
  if (key !== KEYS.bos && key !== KEYS.eos) return undefined;
  const ids = likelyIds(vocabularyIn(metadata), templates)[key === KEYS.bos ? "bos" : "eos"];
  return ids.length === 1 ? ids[0] : undefined;
}

function guessedKeys(metadata: Metadata, templates: readonly TemplateCopy[]): Fault[] {
  const settings = readGgufSettings(metadata);
  if ("reason" in settings) return [];
  const { preName, addsBos, bosId, eosId } = settings;
  const vocabulary = vocabularyIn(metadata);
  const shown = (id: number): string => `${id} (${quote(vocabulary.tokens[id] ?? "")})`;
  const writes = (text: string | undefined): boolean => !!text && templates.some((copy) => copy.text.includes(text));
  const likely = (id: number | undefined, name: string): string =>
    id === undefined ? `the id of the model's ${name}` : `the id of the model's ${name}, probably ${shown(id)}`;
  const candidates = likelyIds(vocabulary, templates);
  const [bos, eos] = [candidates.bos[0], candidates.eos.at(-1)];

  const consequences = {
    [KEYS.pre]:
      preName === DEFAULT_PRE_TOKENIZER &&
      "cuts words by a default that fits few models; set it to the model's own pre-tokenizer, which `chatgate diff FOLDER MODEL.gguf` names",
    [KEYS.bos]:
      (addsBos || writes("bos_token")) &&
      bosId !== undefined &&
      `starts prompts with id ${shown(bosId)}; set it to ${likely(bos, "BOS")}`,
    [KEYS.eos]: `${eosId === undefined ? "has no EOS" : `ends replies on id ${shown(eosId)}`}; set it to ${likely(eos, "EOS")}`,
    // Where the template prints BOS, either value gives the same prompt.
    [KEYS.addBos]:
      !writes("bos_token") &&
      !writes(vocabulary.tokens[bosId ?? -1]) &&
      addsBos &&
      "adds a BOS that the template does not print; set it to false, or to true if the model was trained with one",
  };
  return Object.entries(consequences).flatMap(([key, consequence]) =>
    consequence && (metadata[key] ?? "") === ""
      ? { key, message: `the GGUF has no ${key}, so llama.cpp ${consequence}` }
      : [],
  );
}

/** The control tokens that could be the BOS, and the EOS. */
function likelyIds(vocabulary: GgufVocabulary, templates: readonly TemplateCopy[]): Record<"bos" | "eos", number[]> {
  const spelt = (test: (token: string) => boolean): number[] =>
    controlIds(vocabulary).filter((id) => test(vocabulary.tokens[id] ?? ""));
  return {
    bos: spelt((token) => LIKE_BOS.test(token)),
    eos: spelt((token) => STOP_SPELLINGS.has(token) && templates.some(({ text }) => text.includes(token))),
  };
}

function controlIds({ types }: GgufVocabulary): number[] {
  return [...types.keys()].filter((id) => types[id] === TOKEN_TYPES.control);
}

function missingIds(metadata: Metadata): Fault[] {
  const { length } = vocabularyIn(metadata).tokens;
  const named = Object.entries(metadata).filter(
    ([key]) => key.startsWith(TOKENIZER_PREFIX) && key.endsWith("_token_id"),
  );
  const faults = named
    .filter(([, id]) => length > 0 && (Number(id) >= length || Number(id) < 0))
    .map(([key, id]) => ({
      key,
      message: `${key} in the GGUF is ${Number(id)}, which llama.cpp replaces with a default; set it to that token's id, from 0 to ${length - 1}`,
    }));
  const rows = Number(metadata[EMBEDDING_ROWS]);
  if (!(rows < length)) return faults;
  const message = `${KEYS.tokens} in the GGUF lists ${length} tokens, but token_embd.weight has ${rows} rows; both must be the same`;
  return [...faults, { key: KEYS.tokens, message }];
}
