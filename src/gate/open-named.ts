import { downloadProgress, type FleetOptions } from "./options.ts";
import { behind, chosenServer, type ServerOptions } from "../servers/serve.ts";
import { HUB_PREFIX, openModel, type SourceOptions } from "../model/open.ts";
import { LoadedModel } from "../model/loaded-model.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { ServerChoice } from "../servers/names.ts";
import type { Purpose } from "../conversation/purposes.ts";
import { findConfig, loadConfig, modelNamed } from "../fleet/config/config.ts";
import { openConfigured, withServer } from "./member.ts";
import { readLock } from "../fleet/lock/read.ts";
import { existsSync } from "node:fs";
import { resolve } from "node:path";

export interface NamedOptions extends FleetOptions, ServerOptions, Pick<SourceOptions, "template" | "tokenizer"> {}

/**
 * A path wins over a model of the same name.
 * @internal
 */
export async function openNamed(
  source: string,
  options: NamedOptions,
): Promise<{
  model: LoadedModel;
  variables: JsonObject;
  server: ServerChoice | undefined;
  purposes: readonly Purpose[];
}> {
  const { config: file, template, tokenizer, progress } = options;
  const loading = { progress: downloadProgress(progress) };
  const isSource = source.startsWith(HUB_PREFIX) || existsSync(source) || /[\\/]|\.(?:jinja|json|gguf)$/.test(source);
  if (isSource || (file ?? findConfig()) === undefined) {
    const model = await openModel(source, { ...loading, template, tokenizer, transformers: options.transformers });
    const server = chosenServer(options);
    return { model: await behind(model, server), variables: {}, server, purposes: [] };
  }
  const config = await loadConfig(file);
  const settings = withServer(modelNamed(config, source), options);
  const overrides = {
    ...(template && { template: resolve(template) }),
    ...(tokenizer && { tokenizer: resolve(tokenizer) }),
  };
  const { lock } = readLock(config.folder, source) ?? {};
  const model = await openConfigured(config, { ...settings, ...overrides }, lock, loading);
  return { model, variables: settings.variables, server: settings.server, purposes: settings.purposes };
}
