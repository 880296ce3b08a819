// Steps that the native library does not refuse: it ends the whole process instead.
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { isUtf8 } from "node:buffer";

const UNIT_BYTES = 4;
/** A look-up moves anywhere within a block of this many units. */
const BLOCK_UNITS = 256;

/** Why a part of a tokenizer.json must not be given to the library, if it must not. */
export function fatalStep(part: Json | undefined): string | undefined {
  if (isJsonArray(part)) return part.map(fatalStep).find(Boolean);
  if (!isJsonObject(part)) return undefined;
  const { type, precompiled_charsmap: map, length } = part;
  if (type === "Precompiled" && !isCharacterMap(map)) return '"precompiled_charsmap" is damaged';
  if (type === "FixedLength" && length === 0) return '"FixedLength" has the length 0';
  if (namesAbsentPiece(part)) return '"single" names a token or a text that the post-processor does not have';
  return Object.values(part).map(fatalStep).find(Boolean);
}

function namesAbsentPiece({ single, special_tokens: tokens }: JsonObject): boolean {
  return (isJsonArray(single) ? single.filter(isJsonObject) : []).some(({ SpecialToken: token, Sequence: text }) => {
    const name = isJsonObject(token) ? token["id"] : undefined;
    if (typeof name === "string") return !isJsonObject(tokens) || !Object.hasOwn(tokens, name);
    return isJsonObject(text) && text["id"] === "B";
  });
}

/** The size of a double-array trie, the trie, and the texts that its leaves point into. */
function isCharacterMap(base64: Json | undefined): boolean {
  const bytes = Buffer.from(typeof base64 === "string" ? base64 : "", "base64");
  if (bytes.length < UNIT_BYTES || bytes.toString("base64") !== base64) return false;
  const units = bytes.readUInt32LE(0) / UNIT_BYTES;
  const texts = bytes.subarray((units + 1) * UNIT_BYTES);
  if (units === 0 || units % BLOCK_UNITS !== 0 || texts.length === 0 || !isUtf8(texts)) return false;
  for (let index = 0; index < units; index++) {
    const unit = bytes.readInt32LE((index + 1) * UNIT_BYTES);
    const isLeaf = unit < 0;
    const target = isLeaf ? unit & 0x7fffffff : index ^ ((unit >> 10) << ((unit & 0x200) >> 6));
    if (target >= (isLeaf ? texts.length : units)) return false;
  }
  return true;
}
