import { isJsonArray, isJsonObject, type Json } from "../../jinja/json.ts";
import { parseTables } from "../tokenizer/tokenizer-file.ts";
import type { Metadata } from "./metadata.ts";
import type { Definition } from "../tokenizer/definition.ts";

/** The parts of a GGUF's header that say how text becomes ids. */
export interface GgufVocabulary {
  readonly tokens: readonly string[];
  readonly types: readonly number[];
  readonly scores: readonly number[];
  readonly merges: readonly string[];
}

interface Tables {
  readonly tokens: readonly (string | undefined)[];
  readonly merges: readonly string[];
}

export const TOKENIZER_PREFIX = "tokenizer.ggml.";

export const TOKEN_TYPES = { normal: 1, unknown: 2, control: 3, userDefined: 4, unused: 5 };

const PADDING = /^\[PAD\d+\]$/;
const MARKER = /^<\/?[^\s<>]*[|｜_][^\s<>]*\w[^\s<>]*>$/;

/** Markers of a template that the file types as ordinary tokens, which llama.cpp splits like any other text. */
export function splitMarkers({ tokens, types }: GgufVocabulary, templates: readonly string[]): string[] {
  return tokens.filter(
    (token, id) =>
      types[id] === TOKEN_TYPES.normal && MARKER.test(token) && templates.some((text) => text.includes(token)),
  );
}

export function vocabularyIn(metadata: Metadata): GgufVocabulary {
  const table = <Item>(key: string): Item[] => {
    const items = metadata[TOKENIZER_PREFIX + key];
    return Array.isArray(items) ? (items as Item[]) : [];
  };
  return { tokens: table("tokens"), types: table("token_type"), scores: table("scores"), merges: table("merges") };
}

/** A converter pads the vocabulary to the size of the embedding. */
export function withoutPadding({ tokens, merges }: GgufVocabulary): Tables {
  return { tokens: tokens.slice(0, tokens.findLastIndex((token) => !PADDING.test(token)) + 1), merges };
}

/** A folder's tables as a converter writes them. */
export function folderVocabulary(definition: Definition): Tables {
  const { addedTokens, byteLevel } = definition.behaviour;
  const { vocab, merges } = parseTables(definition);
  const tokens = tokensById(vocab);
  const known = new Set(tokens);
  const appended = addedTokens.map(({ content }) => content).filter((content) => !known.has(content));
  // A SentencePiece GGUF has scores in place of merges.
  const pairs = byteLevel && isJsonArray(merges) ? (merges as (string | string[])[]) : [];
  return {
    tokens: [...tokens, ...appended],
    merges: pairs.map((pair) => (typeof pair === "string" ? pair : pair.join(" "))),
  };
}

/** How the ids of a tokenizer folder differ from the file's, if they do. */
export function disagreement(gguf: GgufVocabulary, folder: Definition): string | undefined {
  const { tokens, merges } = folderVocabulary(folder);
  const ids = Array.from({ length: Math.max(tokens.length, gguf.tokens.length) }, (_, id) => id);
  const isPadding = (id: number): boolean => tokens[id] === undefined && gguf.types[id] === TOKEN_TYPES.unused;
  const differing = ids.filter((id) => !isPadding(id) && spelling(tokens[id]) !== spelling(gguf.tokens[id]));
  const [first] = differing;
  if (first !== undefined) {
    return `id ${first} is ${quoted(gguf.tokens[first])} in the GGUF but ${quoted(tokens[first])} in the tokenizer folder (${differing.length} of ${ids.length} ids differ)`;
  }
  if (gguf.merges.length === 0 || merges.length === 0) return undefined;
  const agree =
    merges.length === gguf.merges.length &&
    merges.every((pair, rank) => spelling(pair) === spelling(gguf.merges[rank]));
  return agree ? undefined : "the GGUF and the tokenizer folder have the same tokens but different merges";
}

function tokensById(vocab: Json | undefined): (string | undefined)[] {
  if (isJsonArray(vocab)) return vocab.map((entry) => [entry].flat().find((part) => typeof part === "string"));
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(isJsonObject(vocab) ? vocab : {})) tokens[Number(id)] = token;
  return tokens;
}

/** Converters write `▁` in an added token as a space and fill unused ids. Manifests hash tokens without a leading BOM. */
export function spelling(token: string | undefined): string | undefined {
  return token === undefined || PADDING.test(token) ? undefined : token.replace(/^\uFEFF+/, "").replaceAll("▁", " ");
}

function quoted(token: string | undefined): string {
  return token === undefined ? "missing" : JSON.stringify(token);
}
