// Conversations show only what they exercise. So a change to a file is a difference unless it is known to be none.
import { foldersOf } from "../../model/folders.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { ModelFolder } from "../../model/model-folder.ts";
import type { ModelFiles } from "../../model/model.ts";
import type { Change, DiffReport } from "../diff-report.ts";
import { mapChange, otherThan, SIDES } from "./change.ts";
import { changedKeys } from "./changed-keys.ts";
import { parsedSettings } from "../../model/references.ts";
import { isJsonArray, isJsonObject, type JsonObject } from "../../jinja/json.ts";
import { GENERATION_CONFIG } from "../../model/pinned-files.ts";
import { TOKENIZER_FILE } from "../../model/tokenizer/tokenizer-file.ts";
import { isDeepStrictEqual } from "node:util";

type Facts = DiffReport["facts"];
type Settings = Readonly<Record<string, unknown>>;

/** They say how a file was saved, or how the weights are stored. */
const INERT_KEYS = new Set([
  "transformers_version",
  "_name_or_path",
  "name_or_path",
  "_commit_hash",
  "_from_model_config",
  "is_local",
  "local_files_only",
  "dtype",
  "torch_dtype",
  "quantization_config",
  "use_cache",
]);
/** They only go into the tokenizer and its special tokens, so they change nothing where those are the same. */
const TOKENIZER_KEY = /^((?!add_)\w+_token|added_tokens_decoder|(additional|extra)_special_tokens)$/;
const TOKENIZER_SETTINGS = /^(tokenizer_config|special_tokens_map)\.json$/;
const TEMPLATE_HOLDERS = /^(tokenizer_config|special_tokens_map|processor_config)\.json$/;
const KEYS_IN_A_FILE = 12;
/** In a GGUF's header: what has a pin, and what differs between two quantizations of one model. */
const COMPARED_OR_INERT =
  /^(tokenizer\.(ggml\.|chat_template)|general\.(?!sampling\.|architecture)|quantize\.|split\.|[^.]*$)/;

interface PinnedFile {
  readonly hash: string;
  /** Absent for a part of a GGUF's header. */
  readonly folder: ModelFolder | undefined;
  readonly name: string;
}

export function changedSettings(models: Change<LoadedModel>): Facts {
  const files = mapChange(models, (model) => model.files);
  // A GGUF and a folder keep the same things under other names.
  if ((files.old.kind === "gguf") !== (files.new.kind === "gguf")) return [];
  const pinned = mapChange(files, (own, side) => comparableFiles(own, files[otherThan(side)]));
  const hasOneFile = SIDES.some((side) => files[side].kind === "tokenizer-config");
  const sameIds = models.old.tokenizer !== undefined && models.old.tokenizer.key === models.new.tokenizer?.key;
  const sameTokenizer = sameIds && isDeepStrictEqual(files.old.specialTokens, files.new.specialTokens);
  const facts = [...new Set([...pinned.old.keys(), ...pinned.new.keys()])].toSorted().flatMap((label) => {
    const pair = mapChange(pinned, (side) => side.get(label));
    const isCompared = pair.old?.hash !== pair.new?.hash && (!hasOneFile || (pair.old && pair.new));
    return isCompared ? changesIn(label, pair, sameTokenizer) : [];
  });
  const headers = mapChange(files, ({ header }) => without(header?.() ?? {}, (key) => COMPARED_OR_INERT.test(key)));
  return [...facts, ...inFile("the GGUF header", headers)];
}

/** A further folder that only one side has, such as a `tokenizer:`, is compared by the ids that it gives. */
function comparableFiles(files: ModelFiles, other: ModelFiles): Map<string, PinnedFile> {
  const labelOf = ({ kind }: ModelFiles, prefix: string): string => (kind === "template" ? "" : prefix);
  const shared = new Set(["", ...other.folders.map(({ prefix }) => labelOf(other, prefix))]);
  const folders = foldersOf(files);
  return new Map(
    Object.entries(files.fileHashes).flatMap(([full, hash]) => {
      const { prefix = "", folder } = folders.findLast((each) => full.startsWith(each.prefix)) ?? {};
      const [label, name] = [labelOf(files, prefix), full.slice(prefix.length)];
      return shared.has(label) ? [[label + name, { hash, folder, name }] as const] : [];
    }),
  );
}

function changesIn(label: string, pair: Change<PinnedFile | undefined>, sameTokenizer: boolean): Facts {
  const { old: before, new: after } = mapChange(pair, (file) => (file ? settingsOf(file) : {}));
  if (!before || !after) return [{ name: label, ...mapChange(pair, (file) => file?.hash.slice(0, 12) ?? "absent") }];
  const { name = "" } = pair.old ?? pair.new ?? {};
  const isUnderstood = (key: string): boolean =>
    // Templates and stop tokens are compared for what they do.
    (key === "chat_template" && TEMPLATE_HOLDERS.test(name)) ||
    (key === "eos_token_id" && name === GENERATION_CONFIG) ||
    (sameTokenizer && TOKENIZER_SETTINGS.test(name) && TOKENIZER_KEY.test(key));
  return inFile(label, { old: without(before, isUnderstood), new: without(after, isUnderstood) });
}

function without(settings: Settings, isLeftOut: (key: string) => boolean): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => !isLeftOut(key)));
}

function inFile(file: string, settings: Change<Settings>): Facts {
  const facts = [];
  for (const { path, ...values } of changedKeys(
    settings,
    (key) => file.endsWith("config.json") && INERT_KEYS.has(key),
  )) {
    if (facts.length === KEYS_IN_A_FILE) return [...facts, { name: `${file}: further keys`, old: "…", new: "changed" }];
    facts.push({ name: `${file}: ${path}`, ...values });
  }
  return facts;
}

/** Undefined for a file that is not JSON, and for one of which a lock keeps only the hash. */
function settingsOf({ folder, name, hash }: PinnedFile): Settings | undefined {
  if (!folder?.has(name) || folder.hash(name) !== hash) return undefined;
  const settings = parsedSettings(folder.bytes(name));
  return name === TOKENIZER_FILE && settings ? withOneMergeForm(settings) : settings;
}

/** The library once saved a merge as `"a b"`, and now as `["a", "b"]`. */
function withOneMergeForm(tokenizer: JsonObject): Settings {
  const { model } = tokenizer;
  if (!isJsonObject(model) || !isJsonArray(model["merges"])) return tokenizer;
  const merges = model["merges"].map((merge) => (typeof merge === "string" ? merge.split(" ") : merge));
  return { ...tokenizer, model: { ...model, merges } };
}
