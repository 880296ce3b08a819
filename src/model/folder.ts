import { ChatgateError } from "../chat/errors.ts";
import { parseJson } from "../chat/json.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../jinja/json.ts";
import { folderTemplates } from "./folder-templates.ts";
import { listFolder, type ModelFolder } from "./model-folder.ts";
import type { ModelFiles, StopList } from "./model.ts";
import { jsonObjectOf } from "./read.ts";
import { defineTokenizer } from "./tokenizer/definition.ts";
import type { TokenizerOptions } from "./tokenizer/lazy-tokenizer.ts";
import { readSettings } from "./tokenizer/settings.ts";
import { folderTokenizer } from "./tokenizer/folder-tokenizer.ts";
import { GENERATION_CONFIG, TOKENIZER_CONFIG } from "./pinned-files.ts";
import { sanitizingIn } from "./sanitized.ts";
import { newerTokenizing } from "./tokenizer/releases.ts";

export function readFolder(folder: ModelFolder, options: TokenizerOptions): ModelFiles {
  if (folder.names.length === 0) throw noModelIn(folder.path);
  const configured = readSettings(folder);
  const definition = defineTokenizer(folder, configured);
  // A vocabulary can add special tokens and oddities, which a lock from before its ids has not seen.
  const known = "reason" in definition || definition.since > folder.edition ? undefined : definition;
  const settings = known?.settings ?? configured;
  const specialTokens = Object.fromEntries([...settings.named].map(([name, { content }]) => [name, content]));
  const addsBos = settings.values["add_bos_token"];
  const addsEos = settings.values["add_eos_token"];
  const addsTokenAt = (end: End): boolean | undefined =>
    "reason" in definition ? undefined : addsAt(end, definition.file.pipeline["post_processor"]);
  return {
    kind: "folder",
    path: folder.path,
    folders: [{ prefix: "", path: folder.path, repository: folder.repository }],
    templates: folderTemplates(folder),
    specialTokens,
    placeholderTokens: false,
    fileHashes: folder.hashes(),
    stopLists: stopLists(folder, specialTokens["eos_token"]),
    declaresAddBos: typeof addsBos === "boolean" ? addsBos : undefined,
    addsBos: typeof addsBos === "boolean" ? addsBos : addsTokenAt(0),
    addsEos: typeof addsEos === "boolean" ? addsEos : addsTokenAt(-1),
    generationConfig: folder.has(GENERATION_CONFIG)
      ? jsonObjectOf(folder.file(GENERATION_CONFIG), folder.bytes(GENERATION_CONFIG), parseJson)
      : undefined,
    responseTemplate: settings.values["response_template"],
    tokenizer: folderTokenizer(folder, definition, options),
    sanitizing: sanitizingIn(settings.values),
    newerTokenizing: known && newerTokenizing(folder, configured, known),
    oddities: known?.oddities ?? [],
  };
}

/** As an index: the start of a text or its end. */
type End = 0 | -1;

/** Whether a post-processor puts a token there. */
export function addsAt(end: End, processor: Json | undefined): boolean {
  if (!isJsonObject(processor)) return false;
  const { processors, single, sep } = processor;
  if (isJsonArray(processors)) return processors.some((each) => addsAt(end, each));
  const outermost = isJsonArray(single) ? single.at(end) : undefined;
  return sep !== undefined || (isJsonObject(outermost) && "SpecialToken" in outermost);
}

function noModelIn(path: string): ChatgateError {
  const source = listFolder(path).find((name) => /\.(gguf|jinja)$/.test(name));
  const remedy = source === undefined ? "Name the folder that holds them." : `To use ${source}, name that file itself.`;
  return new ChatgateError(`${path} has no ${TOKENIZER_CONFIG}, tokenizer.json or chat_template.jinja. ${remedy}`);
}

function stopLists(folder: ModelFolder, eosToken: string | undefined): StopList[] {
  const { config, configName } = folder;
  const sections = [config, config["decoder"], config["generator"], config["text_config"]].filter(isJsonObject);
  const generates = folder.has(GENERATION_CONFIG);
  const lists = [
    { file: GENERATION_CONFIG, effective: generates, tokens: stopIds(folder.json(GENERATION_CONFIG)) },
    { file: configName, effective: !generates, tokens: sections.map(stopIds).find((ids) => ids.length > 0) ?? [] },
    { file: TOKENIZER_CONFIG, effective: false, tokens: eosToken === undefined ? [] : [eosToken] },
  ];
  return lists.filter(({ file, effective, tokens }) => folder.has(file) && (effective || tokens.length > 0));
}

function stopIds(section: JsonObject): number[] {
  return [section["eos_token_id"]].flat().filter((id) => typeof id === "number");
}
