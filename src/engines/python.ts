import { createRequire } from "node:module";
import { ChatgateError } from "../chat/errors.ts";
import { promptRequest } from "../chat/request.ts";
import { orderedEntries, orderedObject, type JsonObject } from "../jinja/json.ts";
import type { Adapter, Task } from "./adapter.ts";
import type { Answers } from "./engine.ts";
import { localTime } from "./host.ts";
import { ENGINE_LIMITS } from "./limits.ts";
import { renderBare, renderPrepared, type Job } from "./renderers.ts";
import { ofMessages, READS_JSON_AS_JAVASCRIPT, type Rewrite } from "./rewrites.ts";
import type { RendererSettings } from "./settings.ts";

const ENVIRONMENT = {
  HF_HUB_OFFLINE: "1",
  TRANSFORMERS_VERBOSITY: "error",
  // Each thread's stack and buffers would count against the memory limit.
  TOKENIZERS_PARALLELISM: "false",
  OMP_NUM_THREADS: "1",
  OPENBLAS_NUM_THREADS: "1",
};

/** Of releases later than the one that we reproduce. */
const TRANSFORMERS_REWRITES: readonly Rewrite[] = [
  ofMessages("drops message keys that are null", (message) =>
    orderedObject(orderedEntries(message).filter(([, value]) => value !== null)),
  ),
  ofMessages("copies reasoning into reasoning_content and thinking", (message) => {
    const reasoning = message["reasoning_content"] ?? message["thinking"] ?? message["reasoning"];
    return reasoning == null ? message : { thinking: reasoning, ...message, reasoning_content: reasoning };
  }),
];

const MINIJINJA_REWRITES: readonly Rewrite[] = [
  { ...READS_JSON_AS_JAVASCRIPT, does: "hands 1.0 to a filter written in Python, such as tojson, as 1" },
];

export const runPythonJinja: Adapter<RendererSettings> = async (task) => ({
  ...(await renderBare(task.model, task.cases, (job) => runBridge(task, job))),
  rewrites: task.settings.type === "minijinja" ? MINIJINJA_REWRITES : [],
});

/** transformers reads a model folder for itself, so that its choice of template and tokens is checked too. */
export const runTransformers: Adapter<RendererSettings> = async (task) => {
  const { model } = task;
  const { tokenizer: access, path, templates, specialTokens } = model.files;
  const tokenizer = access.available ? access.folder : undefined;
  const readsFolder = tokenizer === path;
  const answers = await renderPrepared(
    task.cases,
    ({ request, now }, numbered) => {
      const copy = model.select(request);
      const isItsOwn = readsFolder && copy.role === "loaded" && templates.includes(copy);
      const template = isItsOwn ? undefined : numbered(copy.text);
      return { sent: { template, request: promptRequest(request), now: localTime(now) }, finish: (result) => result };
    },
    (job) => runBridge(task, job, { tokenizer, specialTokens: readsFolder ? {} : specialTokens }),
  );
  return { ...answers, rewrites: TRANSFORMERS_REWRITES };
};

function runBridge({ settings, hostFor }: Task<RendererSettings>, job: Job, more: JsonObject = {}): Promise<Answers> {
  const python = settings.python ?? (process.env["CHATGATE_PYTHON"] || "python3");
  const bridge = createRequire(import.meta.url).resolve("#assets/bridge.py");
  const command = [python, bridge, String(ENGINE_LIMITS.tokenizerMebibytes)];
  const packages = settings.type === "transformers" ? "transformers jinja2" : settings.type;
  return hostFor({ command, env: { ...process.env, ...ENVIRONMENT } }).run({
    open: { engine: settings.type, templates: job.templates, ...more },
    cases: job.cases,
    secondsPerCase: settings.timeoutSeconds ?? ENGINE_LIMITS.renderSeconds,
    unavailable: (cause) =>
      new ChatgateError(
        `${settings.name} cannot run in ${python}: ${cause}. Install it with: ${python} -m pip install ${packages}` +
          ` (or name another interpreter in "python:" or CHATGATE_PYTHON)`,
      ),
  });
}
