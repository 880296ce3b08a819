// transformers does not run SentencePiece: it turns the file's pieces into a vocabulary for the tokenizers library.
import { NEWER_TRANSFORMERS } from "../../../chat/transformers.ts";
import type { JsonObject } from "../../../jinja/json.ts";
import type { ModelFolder } from "../../model-folder.ts";
import { decoderTokens } from "../added-tokens.ts";
import type { Unsupported } from "../definition.ts";
import { bpeTables, idsByToken, splitsOf, type Merge } from "../merges.ts";
import { isolate, PLAIN_BPE, sequence, SPACE_MARKS, type Rebuild } from "../rebuilds.ts";
import { readSettings, tokenRule, type Settings, type TokenRule } from "../settings.ts";
import type { Converted } from "./converted.ts";
import { PIECE_TYPES, readSentencePiece, type Piece, type SentencePieceModel } from "./sentencepiece-model.ts";
import { anyOfPattern } from "../../../jinja/text/pattern.ts";

type Pieces = readonly Readonly<Piece>[];

export function convertSentencePiece(
  folder: ModelFolder,
  name: string,
  settings: Settings,
  rebuild: Rebuild | undefined,
): Converted | Unsupported {
  const model = readSentencePiece(folder.bytes(name));
  if (!model) return { reason: `${name} is truncated, or is neither a SentencePiece nor a tiktoken file` };
  if (rebuild?.byteLevel) return { reason: `${settings.className} cannot use the SentencePiece vocabulary in ${name}` };
  const isNewer = folder.transformers === NEWER_TRANSFORMERS;
  if (!rebuild) return (isNewer ? asTrained : withSpaceMarks)(folder, name, model);

  const { unigram } = rebuild;
  const pieces = unigram ? unigram.arranged(model.pieces) : model.pieces;
  const file = {
    names: [name],
    pipeline: { normalizer: precompiled(model)[0] },
    model: { type: unigram ? "Unigram" : "BPE" },
    tables: () => (unigram ? unigramTables(pieces) : tablesByIds(pieces)),
  };
  return { file, rebuild, settings: withMarkers(settings, model.pieces, !(isNewer && unigram)) };
}

/** The generic class of 5.17.0 keeps the file's normalizer, and neither its leading space nor its scores for merging. */
function withSpaceMarks(folder: ModelFolder, name: string, model: SentencePieceModel): Converted {
  const { settings, pieces } = generic(folder, model);
  const file = {
    names: [name],
    pipeline: { normalizer: { type: "Sequence", normalizers: [...precompiled(model), SPACE_MARKS] } },
    model: modelOf(model),
    tables: () => (model.isUnigram ? unigramTables(pieces) : tablesByIds(pieces, model.pieces)),
  };
  return { file, settings: withMarkers(settings, model.pieces, true) };
}

/** The generic class of 5.27.1 follows the file's own settings. */
function asTrained(folder: ModelFolder, name: string, model: SentencePieceModel): Converted {
  const { settings, pieces } = generic(folder, model);
  const { addsSpace, collapsesSpaces, marksSpaces, isUnigram } = model;
  const { legacy = true } = settings.values;
  const replace = (pattern: string, content: string): JsonObject => ({
    type: "Replace",
    pattern: { Regex: pattern },
    content,
  });
  const normalizers = [
    ...precompiled(model),
    ...(collapsesSpaces ? [replace(String.raw`\A +| +\z`, ""), replace(" {2,}", " ")] : []),
    ...(marksSpaces ? [SPACE_MARKS] : []),
    ...(addsSpace && legacy ? [replace(String.raw`\A▁`, "▁▁")] : []),
  ];
  const whole = pieces.filter(({ type }) => type === PIECE_TYPES.userDefined).map(({ text }) => text);
  const cuts = [
    ...(addsSpace
      ? [{ type: "Metaspace", replacement: "▁", prepend_scheme: legacy ? "always" : "first", split: false }]
      : []),
    ...(whole.length > 0 ? [isolate(anyOfPattern(whole))] : []),
  ];
  const file = {
    names: [name],
    pipeline: { normalizer: { type: "Sequence", normalizers }, pre_tokenizer: sequence(...cuts) },
    model: { ...modelOf(model), ...(!isUnigram && { ignore_merges: whole.length > 0 }) },
    tables: () => (isUnigram ? unigramTables(pieces) : tablesByScores(pieces)),
  };
  const unnormalized = [...decoderTokens(folder, settings)].map(([id, token]) => [id, { ...token, normalized: false }]);
  const values =
    addsSpace && unnormalized.length > 0
      ? { ...settings.values, added_tokens_decoder: Object.fromEntries(unnormalized) as JsonObject }
      : settings.values;
  return { file, settings: withMarkers({ ...settings, values }, model.pieces, false) };
}

/** The generic class takes its special tokens from the file, and lets the config rename a BPE vocabulary's pieces. */
function generic(
  folder: ModelFolder,
  { pieces, ids, spellings, isUnigram }: SentencePieceModel,
): { settings: Settings; pieces: Pieces } {
  const defaults = (["bos", "eos", "unk"] as const)
    .filter((kind) => ids[kind] >= 0)
    .map((kind) => [`${kind}_token`, spellings[kind]]);
  const settings = readSettings(folder, Object.fromEntries(defaults) as JsonObject);
  const declared = decoderTokens(folder, settings);
  const taken = new Set(pieces.map(({ text }) => text));
  const renamed = (piece: Readonly<Piece>, id: number): Piece => {
    const text = declared.get(id)?.content;
    return text === undefined || taken.has(text) ? piece : { ...piece, text };
  };
  return { settings, pieces: isUnigram ? pieces : pieces.map(renamed) };
}

/** The file's own markers become added tokens, unless the config lists extra ones. */
function withMarkers(settings: Settings, pieces: Pieces, userDefinedToo: boolean): Settings {
  if (settings.listsExtras) return settings;
  const unnamed = pieces.flatMap(({ text, type }): TokenRule | [] => {
    const special = type === PIECE_TYPES.control;
    const isAdded = special || (userDefinedToo && type === PIECE_TYPES.userDefined);
    return isAdded ? tokenRule({ content: text, special, normalized: false }) : [];
  });
  return { ...settings, unnamed };
}

function precompiled({ charsmap }: SentencePieceModel): JsonObject[] {
  return charsmap === "" ? [] : [{ type: "Precompiled", precompiled_charsmap: charsmap }];
}

function modelOf({ isUnigram, ids, spellings, byteFallback }: SentencePieceModel): JsonObject {
  const model = isUnigram
    ? { type: "Unigram", unk_id: ids.unk }
    : { ...PLAIN_BPE, unk_token: spellings.unk, fuse_unk: true };
  return { ...model, byte_fallback: byteFallback };
}

function unigramTables(pieces: Pieces): Buffer {
  return Buffer.from(`"vocab":${JSON.stringify(pieces.map(({ text, score }) => [text, score]))}`);
}

const textsOf = (pieces: Pieces): string[] => pieces.map(({ text }) => text);

function mergesAmong(pieces: Pieces): Merge[] {
  const known = new Set(textsOf(pieces));
  return pieces.flatMap(({ text }) => splitsOf(text, known).toReversed());
}

function tablesByIds(pieces: Pieces, merged = pieces): Buffer {
  return bpeTables(idsByToken(textsOf(pieces)), mergesAmong(merged));
}

function tablesByScores(pieces: Pieces): Buffer {
  return tablesByIds(
    pieces,
    pieces.filter(({ type }) => type === PIECE_TYPES.normal).toSorted((a, b) => b.score - a.score),
  );
}
