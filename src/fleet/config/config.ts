import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isMap, isScalar, isSeq, isNode, type Document } from "yaml";
import { ChatgateError } from "../../chat/errors.ts";
import { isJsonObject, orderedKeys, type JsonPath } from "../../jinja/json.ts";
import { positionAt } from "../../jinja/position.ts";
import { quote } from "../../jinja/visible.ts";
import { readText, shownPath, within } from "../files.ts";
import { folded, suggestion } from "../names.ts";
import { refuseNewerFormat, validate } from "../validate.ts";
import { parseYaml, yamlValue } from "../yaml.ts";
import { modelSettings, type ModelSettings } from "./model-settings.ts";
import { CONFIG_VERSION, configSchema } from "./schema.ts";
import { CONFIG_NAME, CONFIG_NAMES } from "./file-name.ts";

const CONFIG_BYTES = 2 ** 20;

export interface Config {
  readonly file: string;
  /** What the config's paths are relative to. */
  readonly directory: string;
  /** `chatgate/`, which holds the locks and the user's cases. */
  readonly folder: string;
  readonly models: readonly ModelSettings[];
}

/** The nearest config in the working directory or above it. */
export function findConfig(directory = process.cwd()): string | undefined {
  const found = CONFIG_NAMES.map((name) => join(directory, name)).filter((file) => existsSync(file));
  if (found.length > 1) throw new ChatgateError(`both ${found.join(" and ")} exist; keep one`);
  return found[0] ?? (dirname(directory) === directory ? undefined : findConfig(dirname(directory)));
}

export async function loadConfig(path?: string): Promise<Config> {
  const file = path === undefined ? findConfig() : resolve(path);
  if (file === undefined) {
    throw new ChatgateError(`no ${CONFIG_NAME} here or in a folder above; start one with \`chatgate add NAME SOURCE\``);
  }
  return parseConfig(await readConfigText(file), file);
}

export function readConfigText(file: string): Promise<string> {
  return readText(file, CONFIG_BYTES);
}

export function parseConfig(text: string, file: string): Config {
  const name = shownPath(file);
  const [document, second] = within(name, () => parseYaml(text));
  if (second) throw new ChatgateError(`${name} holds several YAML documents; remove the "---" between them`);
  const value = document ? within(name, () => yamlValue(document)) : {};
  refuseNewerFormat(name, value, CONFIG_VERSION);
  const { models: written } = isJsonObject(value) ? value : {};

  const locate = (path: JsonPath): string => `${name}:${positionAt(text, offsetOf(document, path)).line}`;
  const fleet = validate(configSchema, value, locate);
  const directory = dirname(file);
  const names = isJsonObject(written) ? orderedKeys(written) : [];
  const models = names.map((model, index) =>
    within(locate(["models", model]), () => {
      const entry = fleet.models?.[model];
      const twin = names.slice(0, index).find((other) => folded(other) === folded(model));
      if (twin !== undefined) throw new ChatgateError(`${quote(model)} and ${quote(twin)} would share one folder`);
      if (!entry || model === "__proto__") throw new ChatgateError(`${quote(model)} cannot be a name`);
      return modelSettings(model, entry, fleet, directory);
    }),
  );
  return { file, directory, folder: join(directory, "chatgate"), models };
}

/** Where the last step of `path` that exists is written. */
function offsetOf(document: Document.Parsed | undefined, path: JsonPath): number {
  let node: unknown = document?.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const written = pair?.key ?? node;
    if (isNode(written)) offset = written.range?.[0] ?? offset;
  }
  return offset;
}

export function modelNamed(config: Config, name: string): ModelSettings {
  const model = config.models.find((each) => each.name === name);
  if (model) return model;
  const names = selectModels(config).map((each) => each.name);
  throw new ChatgateError(`${shownPath(config.file)} has no model ${quote(name)}. ${suggestion(name, names)}`);
}

/** The named models in the order given, or the whole fleet. */
export function selectModels(config: Config, names: readonly string[] = []): readonly ModelSettings[] {
  if (config.models.length === 0) {
    throw new ChatgateError(`${shownPath(config.file)} has no models; add one with \`chatgate add NAME SOURCE\``);
  }
  return names.length === 0 ? config.models : [...new Set(names)].map((name) => modelNamed(config, name));
}
