import { ChatgateError } from "../chat/errors.ts";
import { stringifyJson } from "../chat/json.ts";
import type { Adapter } from "./adapter.ts";
import { localTime, nodeHost } from "./host.ts";
import { ENGINE_LIMITS } from "./limits.ts";
import { READS_JSON_AS_JAVASCRIPT } from "./rewrites.ts";
import type { ModuleSettings } from "./settings.ts";

export const runModule: Adapter<ModuleSettings> = async ({ settings, model, cases, hostFor }) => {
  const { name, path, timeoutSeconds } = settings;
  // With its path in the command, each module has a process of its own.
  const answers = await hostFor({ command: [...nodeHost("module", ENGINE_LIMITS.tokenizerMebibytes), path] }).run({
    open: { model: model.files.path },
    cases: cases.map(({ request, now }) => ({ body: stringifyJson(request), now: localTime(now) })),
    secondsPerCase: timeoutSeconds ?? ENGINE_LIMITS.serverSeconds,
    unavailable: (cause) =>
      new ChatgateError(`${name} cannot load ${path}: ${cause}. It must export default (request) => ids`),
  });
  return { ...answers, rewrites: [READS_JSON_AS_JAVASCRIPT] };
};
