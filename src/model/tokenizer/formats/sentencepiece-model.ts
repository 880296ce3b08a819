import { PbfReader } from "pbf";
import { perContent } from "../../content.ts";

export const PIECE_TYPES = { normal: 1, control: 3, userDefined: 4 };

export interface Piece {
  text: string;
  score: number;
  type: number;
}

/** The parts of SentencePiece's `ModelProto` that transformers reads. */
export interface SentencePieceModel {
  readonly pieces: readonly Readonly<Piece>[];
  readonly isUnigram: boolean;
  readonly byteFallback: boolean;
  readonly ids: Readonly<Record<"unk" | "bos" | "eos", number>>;
  readonly spellings: Readonly<Record<"unk" | "bos" | "eos", string>>;
  /** Its normalizer, in base64. */
  readonly charsmap: string;
  readonly addsSpace: boolean;
  readonly collapsesSpaces: boolean;
  readonly marksSpaces: boolean;
}

/** Reads one embedded message, or with `end` the outermost. Each reader is under its field's number. */
function readMessage(reader: PbfReader, fields: Readonly<Record<number, () => unknown>>, end?: number): void {
  const readField = (field: number): unknown => fields[field]?.();
  if (end === undefined) reader.readMessage(readField, undefined);
  else reader.readFields(readField, undefined, end);
}

/** Undefined for a file that is truncated, or of another kind. */
export const readSentencePiece = perContent((bytes): SentencePieceModel | undefined => {
  const reader = new PbfReader(bytes);
  // The library's own strings lose a leading byte-order mark.
  const text = (encoding?: BufferEncoding): string => Buffer.from(reader.readBytes()).toString(encoding);
  const pieces: Piece[] = [];
  const ids = { unk: 0, bos: 1, eos: 2 };
  const spellings = { unk: "<unk>", bos: "<s>", eos: "</s>" };
  const flags = {
    isUnigram: true,
    byteFallback: false,
    charsmap: "",
    addsSpace: true,
    collapsesSpaces: true,
    marksSpaces: true,
  };
  let isWhole = false;

  const readPiece = (): void => {
    const piece = { text: "", score: 0, type: PIECE_TYPES.normal };
    readMessage(reader, {
      1: () => (piece.text = text()),
      2: () => (piece.score = reader.readFloat()),
      3: () => (piece.type = reader.readVarint()),
    });
    pieces.push(piece);
  };
  const readTrainer = (): void =>
    readMessage(reader, {
      3: () => (flags.isUnigram = reader.readVarint() === 1),
      35: () => (flags.byteFallback = reader.readBoolean()),
      40: () => (ids.unk = reader.readVarint(true)),
      41: () => (ids.bos = reader.readVarint(true)),
      42: () => (ids.eos = reader.readVarint(true)),
      45: () => (spellings.unk = text()),
      46: () => (spellings.bos = text()),
      47: () => (spellings.eos = text()),
    });
  const readNormalizer = (): void => {
    readMessage(reader, {
      2: () => (flags.charsmap = text("base64")),
      3: () => (flags.addsSpace = reader.readBoolean()),
      4: () => (flags.collapsesSpaces = reader.readBoolean()),
      5: () => (flags.marksSpaces = reader.readBoolean()),
    });
    // It is written after the pieces and the trainer's settings.
    isWhole = true;
  };
  try {
    readMessage(reader, { 1: readPiece, 2: readTrainer, 3: readNormalizer }, bytes.length);
  } catch {
    return undefined;
  }
  return isWhole && reader.pos === bytes.length && pieces.length > 0 ? { pieces, ids, spellings, ...flags } : undefined;
});
