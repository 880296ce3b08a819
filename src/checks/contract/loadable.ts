// The values that stop transformers from loading a config. A test tries each on the real versions 4 and 5.
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { GENERATION_CONFIG, MODEL_CONFIG, TOKENIZER_CONFIG } from "../../model/pinned-files.ts";

export interface Demand {
  readonly file: string;
  readonly keys: readonly string[];
  /** The one major version that refuses it. Otherwise both do. */
  readonly version?: 4 | 5;
  /** Asked only where the file has the key. */
  readonly refuses: (value: Json, config: JsonObject) => boolean;
  /** What to write in its place. */
  readonly right: string;
  /** Where `right` leaves no choice. */
  readonly remedy?: "remove" | "rewrite";
}

const isToken = (value: Json | undefined): boolean =>
  typeof value === "string" || (isJsonObject(value) && value["__type"] === "AddedToken");
const isNumber = (value: Json): boolean => value === null || typeof value === "number";
const isIds = (value: Json): boolean => [value].flat().every(isNumber);
const always = (): boolean => true;

const tokenizerConfig: Omit<Demand, "file">[] = [
  {
    keys: ["extra_special_tokens", "additional_special_tokens"],
    refuses: (value) => typeof value === "string" || (isJsonArray(value) && !value.every(isToken)),
    right: "list the tokens as strings",
  },
  {
    keys: ["extra_special_tokens"],
    version: 4,
    refuses: (value) => !isJsonObject(value),
    right: 'put a list under "additional_special_tokens", or make this a mapping from names to tokens',
    remedy: "rewrite",
  },
  {
    keys: ["additional_special_tokens"],
    version: 4,
    refuses: isJsonObject,
    right: 'make it a list, or put the mapping under "extra_special_tokens"',
    remedy: "rewrite",
  },
  {
    keys: ["tokenizer_class"],
    version: 4,
    refuses: (value, config) => typeof value === "string" && value.endsWith("Backend") && !config["auto_map"],
    right: 'set it to "PreTrainedTokenizerFast", which both versions load',
    remedy: "rewrite",
  },
  {
    keys: ["added_tokens_decoder"],
    refuses: (value) => !isJsonObject(value) || !Object.values(value).every(isJsonObject),
    right: 'make it a mapping from each id to an object with "content"',
  },
  {
    keys: ["padding_side", "truncation_side"],
    refuses: (value) => value !== "left" && value !== "right",
    right: 'set it to "left" or "right"',
  },
  { keys: ["model_max_length"], refuses: (value) => !isNumber(value), right: "make it a number" },
  {
    keys: ["add_special_tokens", "add_tokens", "encode", "decode", "tokenize", "pad"],
    refuses: always,
    right: "remove it, since it is the name of a method",
    remedy: "remove",
  },
];

const generationConfig: Omit<Demand, "file">[] = [
  {
    keys: ["max_new_tokens"],
    refuses: (value) => !isNumber(value) || (value !== null && Number(value) <= 0),
    right: "make it a number above 0",
  },
  { keys: ["pad_token_id"], refuses: (value) => !isNumber(value), right: "make it one id" },
  {
    keys: ["early_stopping"],
    refuses: (value) => typeof value === "string" && value !== "never",
    right: 'set it to true, false or "never"',
  },
  { keys: ["early_stopping"], version: 4, refuses: (value) => value === null, right: "remove it", remedy: "remove" },
  {
    keys: ["num_return_sequences"],
    refuses: (value, { do_sample, num_beams }) => Number(value) > Number(num_beams ?? 1) && do_sample !== true,
    right: 'set it to 1, or "do_sample" to true',
  },
  {
    keys: ["logits_processor", "stopping_criteria", "prefix_allowed_tokens_fn", "assistant_model", "streamer"],
    refuses: always,
    right: "remove it, since it is an argument of generate()",
    remedy: "remove",
  },
];

const modelConfig: Omit<Demand, "file">[] = [
  {
    keys: ["pad_token_id", "vocab_size"],
    version: 5,
    refuses: (value) => !isNumber(value),
    right: "make it one number",
  },
  { keys: ["eos_token_id"], version: 5, refuses: (value) => !isIds(value), right: "make it an id or a list of ids" },
];

export const DEMANDS: readonly Demand[] = [
  ...tokenizerConfig.map((demand) => ({ ...demand, file: TOKENIZER_CONFIG })),
  ...generationConfig.map((demand) => ({ ...demand, file: GENERATION_CONFIG })),
  ...modelConfig.map((demand) => ({ ...demand, file: MODEL_CONFIG })),
];
