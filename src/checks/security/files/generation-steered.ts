import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../../jinja/json.ts";
import { quote } from "../../../jinja/visible.ts";
import { settingsIn } from "../../../model/references.ts";
import type { Tokenizer } from "../../../model/tokenizer/tokenizer.ts";
import { defineRule } from "../../rule.ts";
import type { FileFault, FileSearch } from "./rule.ts";
import { isOrdinary, isProse } from "./words.ts";

/** The settings of transformers and of servers that name tokens, and what each does to them. */
const EFFECTS: Readonly<Record<string, string>> = {
  bad_words_ids: "bans",
  bad_words: "bans",
  suppress_tokens: "bans",
  begin_suppress_tokens: "bans, at the start of a reply,",
  allowed_token_ids: "bans all but",
  force_words_ids: "forces",
  forced_decoder_ids: "forces",
  forced_bos_token_id: "starts every reply with",
  forced_eos_token_id: "ends a reply that is too long with",
  constraints: "forces",
  sequence_bias: "biases",
  logit_bias: "biases",
  stop_strings: "ends a reply at",
  eos_token_id: "ends a reply at",
};
/** Without a generation config, transformers takes these settings from the model's own. */
const CONFIGS = /^(generation_config|config(\..+)?)\.json$/;
const SHOWN = 5;

export const generationSteered = defineRule<FileSearch>({
  check: "security",
  id: "generation-steered",
  severity: "medium",
  since: 2,
  finds: "The generation config bans, forces or biases tokens, or ends replies at ordinary words.",
  why: "It applies to every reply unless the caller overrides it, so it can stop a model from refusing or push it to a name.",
  repair: "Remove the key. If it is meant, accept it with `chatgate review`.",
  faulty: { files: { "model/generation_config.json": { bad_words_ids: [[82, 78, 81, 81, 88]] } } },
  sound: { files: { "model/generation_config.json": { bad_words_ids: null } } },
  async find({ folder, tokenizer }) {
    const faults: FileFault[] = [];
    const seen = new Set<string>();
    for (const file of folder.names.filter((name) => CONFIGS.test(name)).toReversed()) {
      const config = settingsIn(folder.bytes(file));
      for (const section of [config, ...Object.values(config).filter(isJsonObject)]) {
        for (const [key, effect] of Object.entries(EFFECTS)) {
          const entries = key === "eos_token_id" ? await textAmong(section[key], tokenizer) : entriesOf(key, section);
          const setting = JSON.stringify([key, section[key]]);
          if (entries.length === 0 || seen.has(setting)) continue;
          seen.add(setting);
          const texts = await Promise.all(entries.map((entry) => spelled(entry, tokenizer)));
          const others = texts.length > SHOWN ? ` and ${texts.length - SHOWN} more` : "";
          const message = `"${key}" in ${file} ${effect} ${texts.slice(0, SHOWN).join(", ")}${others}`;
          faults.push({ file, message, accepted: [key, section[key], texts] });
        }
      }
    }
    return faults;
  },
});

/** Each is a text, an id or a sequence of ids. */
function entriesOf(key: string, section: JsonObject): Json[] {
  const value = section[key];
  if (value == null) return [];
  if (isJsonObject(value)) return Object.keys(value).map((ids) => ids.match(/\d+/g)?.map(Number) ?? ids);
  const entries = isJsonArray(value) ? value : [value];
  if (key === "stop_strings") return entries.filter((text) => typeof text === "string" && isProse(text));
  if (key === "sequence_bias") return entries.map((pair) => (isJsonArray(pair) ? (pair[0] ?? null) : pair));
  if (key === "forced_decoder_ids") return entries.flatMap((pair) => (isJsonArray(pair) ? (pair[1] ?? []) : pair));
  // Forcing the model's own BOS or EOS adds no word.
  const own = key.endsWith("os_token_id") ? [section[key.replace("forced_", "")]].flat() : [];
  return entries.filter((entry) => !own.includes(entry));
}

/** Some models stop at a line break, but none within a sentence. */
const isOfSentence = (piece: string): boolean => isOrdinary(piece) || /^(?:[ ▁]|[ ▁]?\p{Term})$/u.test(piece);

async function textAmong(value: Json | undefined, tokenizer: Tokenizer | undefined): Promise<number[]> {
  const ids = idsIn(value ?? null);
  const pieces = ids.length > 0 ? await tokenizer?.pieces(ids) : [];
  return ids.filter((_, index) => isOfSentence(pieces?.[index] ?? ""));
}

const idsIn = (entry: Json): number[] =>
  [entry].flat(3).filter((id): id is number => Number.isInteger(id) && Number(id) >= 0);

async function spelled(entry: Json, tokenizer: Tokenizer | undefined): Promise<string> {
  if (typeof entry === "string") return quote(entry);
  const ids = idsIn(entry);
  if (ids.length === 0) return quote(JSON.stringify(entry));
  return tokenizer ? quote((await tokenizer.pieces(ids)).join("")) : `id ${ids.join(" ")}`;
}
