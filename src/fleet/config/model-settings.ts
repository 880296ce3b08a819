import { ChatgateError } from "../../chat/errors.ts";
import { requestProblem } from "../../chat/request.ts";
import type { Check } from "../../checks/finding.ts";
import { PORTABILITY_TARGETS, type PortabilityTarget } from "../../checks/portability/targets.ts";
import type { EngineSettings } from "../../engines/settings.ts";
import type { JsonObject } from "../../jinja/json.ts";
import { quote } from "../../jinja/visible.ts";
import { listOf } from "../validate.ts";
import type { ConfigFile, EngineEntry, ModelEntry } from "./schema.ts";
import type { ServerChoice } from "../../servers/names.ts";
import type { Purpose } from "../../conversation/purposes.ts";
import { chosenTransformers, type TransformersVersion } from "../../chat/transformers.ts";
import { resolve } from "node:path";

/** A model's entry with the fleet's settings folded in. Every path but `source` is absolute. */
export interface ModelSettings {
  readonly name: string;
  /** As written: a path from the config's folder, or a Hub name. */
  readonly source: string | undefined;
  readonly template: string | undefined;
  readonly tokenizer: string | undefined;
  readonly server: ServerChoice | undefined;
  readonly transformers: TransformersVersion | undefined;
  readonly allowsUncheckedIds: boolean;
  readonly variables: JsonObject;
  readonly expect: Readonly<Record<string, string | string[]>>;
  readonly expectsNoForgery: boolean;
  readonly stopTokens: (string | number)[] | undefined;
  readonly purposes: readonly Purpose[];
  readonly training: boolean;
  readonly toolParser: string | undefined;
  readonly reasoningParser: string | undefined;
  readonly sessions: readonly string[];
  readonly engines: readonly EngineSettings[];
  readonly portability: readonly PortabilityTarget[];
  readonly warn: readonly Check[];
  readonly renderer: { readonly version: string | undefined; readonly files: readonly string[] } | undefined;
  readonly runtime: { readonly name: string; readonly version?: string | undefined } | undefined;
  readonly generation: JsonObject | undefined;
}

// A config typed on Windows must work in CI on Linux.
const portable = (path: string): string => path.replaceAll("\\", "/");

export function modelSettings(name: string, entry: ModelEntry, fleet: ConfigFile, directory: string): ModelSettings {
  const absolute = (path: string): string => resolve(directory, portable(path));
  const variables = (entry.variables ?? {}) as JsonObject;
  const problem = requestProblem({ messages: [{}], chat_template_kwargs: variables });
  if (problem !== undefined) throw new ChatgateError(`variables: ${problem}`);

  const settingsOf = (entries: EngineEntry[]): EngineSettings[] =>
    distinct(entries.map((engine) => engineSettings(engine, fleet.python, directory)));
  const own = settingsOf(listOf(entry.engines));
  const shared = settingsOf(listOf(fleet.engines)).filter((engine) => !own.some((other) => other.name === engine.name));
  const engines = [...shared, ...own];
  const { forged_tokens: forgedTokens, ...expect } = entry.expect ?? {};

  return {
    name,
    source: entry.source && portable(entry.source),
    template: entry.template && absolute(entry.template),
    tokenizer: entry.tokenizer && absolute(entry.tokenizer),
    server: entry.server ?? fleet.server,
    transformers: chosenTransformers({ transformers: entry.transformers ?? fleet.transformers }),
    allowsUncheckedIds: entry.ids === "unchecked",
    variables,
    expect,
    expectsNoForgery: forgedTokens === "prevented",
    stopTokens: entry.stop_tokens === undefined ? undefined : listOf(entry.stop_tokens),
    purposes: listOf(entry.for ?? fleet.for),
    training: entry.training ?? false,
    toolParser: entry.tool_parser,
    reasoningParser: entry.reasoning_parser,
    sessions: listOf(entry.sessions).map(absolute),
    engines,
    portability: fleet.portability === undefined ? targetsOf(engines) : listOf(fleet.portability),
    warn: listOf(fleet.warn),
    renderer: entry.renderer && { version: entry.renderer.version, files: listOf(entry.renderer.files).map(absolute) },
    runtime: entry.runtime,
    generation: entry.generation as JsonObject | undefined,
  };
}

function engineSettings(written: EngineEntry, python: string | undefined, directory: string): EngineSettings {
  const entry: Exclude<EngineEntry, string> = typeof written === "string" ? { type: written } : written;
  const common = { name: entry.name ?? entry.type, timeoutSeconds: entry.timeout };
  if ("url" in entry) {
    return { ...common, type: entry.type, url: entry.url, model: entry.model, keyVariable: entry.key_env };
  }
  if ("path" in entry) return { ...common, type: entry.type, path: resolve(directory, portable(entry.path)) };
  if ("command" in entry) return { ...common, type: entry.type, command: entry.command, directory };
  const interpreter = entry.python ?? python;
  const isPath = interpreter !== undefined && /[\\/]/.test(interpreter);
  return { ...common, type: entry.type, python: isPath ? resolve(directory, portable(interpreter)) : interpreter };
}

function distinct(engines: EngineSettings[]): EngineSettings[] {
  const repeated = engines.find(({ name }, index) => engines.findIndex((other) => other.name === name) < index);
  if (repeated) throw new ChatgateError(`two engines are called ${quote(repeated.name)}; give one its own "name"`);
  return engines;
}

function targetsOf(engines: readonly EngineSettings[]): PortabilityTarget[] {
  const used = new Set<string>(engines.map(({ type }) => (type === "llama-server" ? "llama.cpp" : type)));
  return PORTABILITY_TARGETS.filter((target) => used.has(target));
}
