import { ChatgateError } from "../../chat/errors.ts";
import { isJsonObject, type JsonObject } from "../../jinja/json.ts";
import { perContent } from "../content.ts";
import type { ModelFolder } from "../model-folder.ts";
import { assertText, jsonObjectOf } from "../read.ts";

/** A tokenizer.json with its large tables set apart, because parsing them costs as much as loading them. */
export interface TokenizerFile {
  /** The files in the folder that it was read from. */
  readonly names: readonly string[];
  /** Everything but `model`. */
  readonly pipeline: JsonObject;
  /** `model`, less its tables. */
  readonly model: JsonObject;
  /** The members `"vocab":…,"merges":…`, as JSON text. */
  tables(): Buffer;
}

const PIPELINE_KEYS = ["added_tokens", "normalizer", "pre_tokenizer", "post_processor", "decoder", "padding"];

export const TOKENIZER_FILE = "tokenizer.json";

const parsedOnce = perContent(parseTokenizerFile);

export function readTokenizerFile(folder: ModelFolder): TokenizerFile {
  return parsedOnce(folder.bytes(TOKENIZER_FILE), folder.file(TOKENIZER_FILE));
}

function parseTokenizerFile(bytes: Buffer, file: string): TokenizerFile {
  assertText(file, bytes);
  const parts = splitAsSaved(bytes);
  if (parts) return { names: [TOKENIZER_FILE], ...parts };

  const { model, ...pipeline } = jsonObjectOf(file, bytes);
  if (!isJsonObject(model)) throw new ChatgateError(`${file} is not a tokenizer: it has no "model".`);
  const { vocab, merges, ...rest } = model;
  return { names: [TOKENIZER_FILE], pipeline, model: rest, tables: () => Buffer.from(members({ vocab, merges })) };
}

/** The older layout, which holds a vocabulary and merges and leaves the rest to the class. */
export function readVocabAndMerges(folder: ModelFolder): TokenizerFile {
  const vocab = folder.json("vocab.json");
  const lines = folder.text("merges.txt").split(/\r?\n/);
  const merges = lines.filter((line) => line !== "" && !line.startsWith("#version"));
  return {
    names: ["vocab.json", "merges.txt"],
    pipeline: {},
    model: {},
    tables: () => Buffer.from(members({ vocab, merges })),
  };
}

/** The library saves a BPE model last, and its tables last within it. Undefined for any other layout. */
function splitAsSaved(bytes: Buffer): Omit<TokenizerFile, "names"> | undefined {
  const start = bytes.indexOf('"vocab"', bytes.indexOf('"model":'));
  const closing = /(?<=\]\s*)\}\s*\}\s*$/.exec(bytes.subarray(-100).toString("latin1"));
  if (start === -1 || !closing) return undefined;
  let head: JsonObject;
  try {
    head = JSON.parse(`${bytes.toString("utf8", 0, start)}"vocab":null}}`) as JsonObject;
  } catch {
    return undefined;
  }
  const { model, ...pipeline } = head;
  if (!isJsonObject(model) || model["vocab"] !== null || !PIPELINE_KEYS.every((key) => key in pipeline))
    return undefined;
  const tables = (): Buffer => bytes.subarray(start, bytes.length - closing[0].length);
  return hasLaterPart(tables()) ? undefined : { pipeline, model: { ...model, vocab: undefined }, tables };
}

/**
 * Whether a key after the vocabulary holds an object, as a second "normalizer" would, which outranks the first.
 * In a token, a quote that follows a letter or a digit would be escaped.
 */
function hasLaterPart(tables: Buffer): boolean {
  for (let at = tables.indexOf("{", tables.indexOf("{") + 1); at !== -1; at = tables.indexOf("{", at + 1)) {
    let start = at;
    while (start > 0 && " \t\r\n[:".includes(String.fromCharCode(tables[start - 1] ?? 0))) start--;
    if (/^\w"\s*:/.test(tables.toString("latin1", start - 2, at))) return true;
  }
  return false;
}

function members(object: object): string {
  return JSON.stringify(object).slice(1, -1);
}

/** A tokenizer.json without its tables. `model` comes after them, so that it outranks a flag stored among them. */
export function aroundTables(pipeline: object, model: JsonObject): [string, string] {
  return [`{${members(pipeline)},"model":{`, `,${members({ dropout: null, ...model })}}}`];
}

export function parseTables(file: Pick<TokenizerFile, "tables">): JsonObject {
  return JSON.parse(`{${file.tables().toString()}}`) as JsonObject;
}
