import { PORTABILITY_TARGETS, type PortabilityTarget } from "../../checks/portability/targets.ts";
import { findConfig, loadConfig } from "../../fleet/config/config.ts";
import { resolve } from "node:path";

/** Those that the config lints this source for or, if it has no such model, any model. With none, all that we know. */
export async function configuredEngines(source: string, file = findConfig()): Promise<readonly PortabilityTarget[]> {
  if (file === undefined) return PORTABILITY_TARGETS;
  const { models, directory } = await loadConfig(file);
  const own = models.filter((model) =>
    [model.source, model.template].some(
      (path) => path !== undefined && (path === source || resolve(directory, path) === resolve(source)),
    ),
  );
  const engines = new Set((own.length > 0 ? own : models).flatMap(({ portability }) => portability));
  return engines.size > 0 ? [...engines] : PORTABILITY_TARGETS;
}
