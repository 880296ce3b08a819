import { isJsonArray, isJsonObject, type Json } from "../../jinja/json.ts";
import type { ModelFolder } from "../model-folder.ts";
import { defineTokenizer } from "../tokenizer/definition.ts";
import { readSettings } from "../tokenizer/settings.ts";
import { parseTables } from "../tokenizer/tokenizer-file.ts";

/** The parts of a GGUF's header that say how text becomes ids. */
export interface GgufVocabulary {
  readonly tokens: readonly string[];
  readonly types: readonly number[];
  readonly merges: readonly string[];
}

const NORMAL = 1;
const UNUSED = 5;
const MARKER = /^<\/?[^\s<>]*[|｜_][^\s<>]*\w[^\s<>]*>$/;

/** Markers of a template that the file types as ordinary tokens, which llama.cpp splits like any other text. */
export function splitMarkers({ tokens, types }: GgufVocabulary, templates: readonly string[]): string[] {
  return tokens.filter(
    (token, id) => types[id] === NORMAL && MARKER.test(token) && templates.some((text) => text.includes(token)),
  );
}

/** How the ids of a tokenizer folder differ from the file's, if they do. */
export function disagreement(gguf: GgufVocabulary, folder: ModelFolder): string | undefined {
  const definition = defineTokenizer(folder, readSettings(folder));
  if ("reason" in definition) return undefined;
  const { vocab, merges } = parseTables(definition.file);
  const tokens = tokensById(vocab);
  const known = new Set(tokens);
  tokens.push(
    ...definition.behaviour.addedTokens.map(({ content }) => content).filter((content) => !known.has(content)),
  );

  const ids = Array.from({ length: Math.max(tokens.length, gguf.tokens.length) }, (_, id) => id);
  // A converter pads the vocabulary to the size of the embedding.
  const isPadding = (id: number): boolean =>
    tokens[id] === undefined && (gguf.types[id] === UNUSED || /^\[PAD\d+\]$/.test(gguf.tokens[id] ?? ""));
  const differing = ids.filter((id) => !isPadding(id) && !sameSpelling(tokens[id], gguf.tokens[id]));
  const [first] = differing;
  if (first !== undefined) {
    return `id ${first} is ${quoted(gguf.tokens[first])} in the GGUF but ${quoted(tokens[first])} in the tokenizer folder (${differing.length} of ${ids.length} ids differ)`;
  }
  // A SentencePiece GGUF has scores in place of merges.
  if (gguf.merges.length === 0 || !definition.behaviour.byteLevel || !isJsonArray(merges)) return undefined;
  const pairs = merges.map((merge) =>
    [merge]
      .flat()
      .filter((part) => typeof part === "string")
      .join(" "),
  );
  const agree =
    pairs.length === gguf.merges.length && pairs.every((pair, rank) => sameSpelling(pair, gguf.merges[rank]));
  return agree ? undefined : "the GGUF and the tokenizer folder have the same tokens but different merges";
}

function tokensById(vocab: Json | undefined): (string | undefined)[] {
  if (isJsonArray(vocab)) return vocab.map((entry) => [entry].flat().find((part) => typeof part === "string"));
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(isJsonObject(vocab) ? vocab : {})) tokens[Number(id)] = token;
  return tokens;
}

/** Converters write `▁` in an added token as a space, and the header's reader drops a leading BOM. */
function sameSpelling(inFolder: string | undefined, inGguf: string | undefined): boolean {
  if (inFolder === inGguf) return true;
  return inFolder?.replace(/^\uFEFF/, "").replaceAll("▁", " ") === inGguf?.replaceAll("▁", " ");
}

function quoted(token: string | undefined): string {
  return token === undefined ? "missing" : JSON.stringify(token);
}
