import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import type { ModelFolder } from "../model-folder.ts";
import { byteLevel, isolate, sequence } from "./rebuilds.ts";
import { NEWER_TRANSFORMERS } from "../../chat/transformers.ts";
import { MODEL_CONFIG } from "../pinned-files.ts";

const TYPES: ReadonlySet<unknown> = new Set(["mistral", "mistral3", "voxtral", "ministral", "pixtral"]);
const UPPER = String.raw`[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`;
const LOWER = String.raw`[\p{Ll}\p{Lm}\p{Lo}\p{M}]`;
const LEAD = String.raw`[^\r\n\p{L}\p{N}]?`;
const WORDS = String.raw`${LEAD}${UPPER}*${LOWER}+|${LEAD}${UPPER}+${LOWER}*|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

/** The fix applies only to a vocabulary larger than this. */
export const MISTRAL_FIX_ABOVE = 100_000;

export function asksForMistralFix(folder: ModelFolder, values: JsonObject): boolean {
  if (!values["fix_mistral_regex"] || !folder.has(MODEL_CONFIG)) return false;
  const { transformers_version: version, model_type: type } = folder.json(MODEL_CONFIG);
  const isStated = typeof version === "string" && version !== "";
  if (!isStated && folder.transformers !== NEWER_TRANSFORMERS) return true;
  const beforeFive = !isStated || /^([0-4]\.|5\.0\.0\.?(a|b|rc|dev))/.test(version);
  return beforeFive && (type == null || TYPES.has(type));
}

export function withMistralFix(preTokenizer: Json | undefined): Json {
  if (!isJsonObject(preTokenizer)) return null;
  const { type, pretokenizers } = preTokenizer;
  if (isJsonArray(pretokenizers)) return sequence(isolate(WORDS), ...pretokenizers.slice(1));
  return sequence(isolate(WORDS), type === "Metaspace" ? byteLevel(false, false) : preTokenizer);
}
