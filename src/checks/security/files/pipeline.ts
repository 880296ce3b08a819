// The parts of a tokenizer.json that handle text, each run alone in the real library.
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../../jinja/json.ts";
import type { ModelFolder } from "../../../model/model-folder.ts";
import { settingsIn } from "../../../model/references.ts";
import { nativeLibrary } from "../../../model/tokenizer/native.ts";
import { readTokenizerFile, TOKENIZER_FILE } from "../../../model/tokenizer/tokenizer-file.ts";
import { fatalStep } from "../../../model/tokenizer/fatal-steps.ts";
import type { Tokenizer } from "tokenizers";

export type Part = "normalizer" | "pre_tokenizer" | "post_processor" | "decoder";

/** The id that `withOnly` gives every text. */
const TEXT_ID = 0;

const SEQUENCE_KEYS = ["normalizers", "pretokenizers", "decoders"];

/** As the files have them, even where a class replaces them: other servers and converters read the files. */
export function pipelinesOf(folder: ModelFolder): { file: string; pipeline: JsonObject }[] {
  return folder.names
    .filter((name) => /(^|\/)[^/]*tokenizer(\.[^/]+)?\.json$/.test(name))
    .map((file) => ({
      file,
      pipeline: file === TOKENIZER_FILE ? readTokenizerFile(folder).pipeline : settingsIn(folder.bytes(file)),
    }));
}

/** However deeply sequences nest. Each is judged alone, since an earlier one may make the text that it waits for. */
export function stepsOf(part: Json | undefined): Json[] {
  if (part == null) return [];
  if (!isJsonObject(part)) return [part];
  const inner = SEQUENCE_KEYS.map((key) => part[key]).filter(isJsonArray);
  const isSequence = inner.length > 0 && (part["type"] ?? "Sequence") === "Sequence";
  return isSequence ? inner.flat().flatMap(stepsOf) : [part];
}

export function withOnly(part: Part, step: Json): Tokenizer {
  const fatal = fatalStep(step);
  if (fatal) throw new Error(fatal);
  const model = { type: "WordLevel", vocab: { text: TEXT_ID }, unk_token: "text" };
  return nativeLibrary().Tokenizer.fromString(JSON.stringify({ [part]: step, model }));
}
