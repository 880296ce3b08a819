import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { ChatgateError } from "../chat/errors.ts";
import { stringifyJson } from "../chat/json.ts";
import { cached } from "../model/cache.ts";
import type { Adapter } from "./adapter.ts";
import type { Answers } from "./engine.ts";
import { nodeHost } from "./host.ts";
import { ENGINE_LIMITS } from "./limits.ts";
import { renderBare, type Job } from "./renderers.ts";
import { READS_JSON_AS_JAVASCRIPT } from "./rewrites.ts";
import type { RendererSettings } from "./settings.ts";

/** Carries answers past the cache: a time-out may be the fault of a busy machine. */
class Unrepeatable extends Error {
  readonly answers: Answers;

  constructor(answers: Answers) {
    super();
    this.answers = answers;
  }
}

let installedVersion: string | undefined;

export const runHuggingfaceJinja: Adapter<RendererSettings> = async ({ settings, model, cases, hostFor }) => {
  const version = (installedVersion ??= readVersion());
  async function compute({ templates, cases: lines }: Job): Promise<Answers> {
    // The package spells months in the process's locale.
    const env = { LC_ALL: "C" };
    const answers = await hostFor({ command: nodeHost("huggingface-jinja", ENGINE_LIMITS.rendererMebibytes), env }).run(
      {
        open: { templates, version },
        cases: lines,
        secondsPerCase: settings.timeoutSeconds ?? ENGINE_LIMITS.renderSeconds,
        unavailable,
      },
    );
    if (answers.results.some(({ status }) => status === "crashed")) throw new Unrepeatable(answers);
    return answers;
  }
  const answers = await renderBare(model, cases, (job) =>
    cached("huggingface-jinja", [version, stringifyJson(job)], () => compute(job)).catch((error: unknown) => {
      if (error instanceof Unrepeatable) return error.answers;
      throw error;
    }),
  );
  return { ...answers, rewrites: [READS_JSON_AS_JAVASCRIPT] };
};

function unavailable(cause: string): ChatgateError {
  return new ChatgateError(`huggingface-jinja cannot run (${cause}); it comes with chatgate, so run: npm install`);
}

function readVersion(): string {
  try {
    // The package does not export its package.json.
    const manifest = join(createRequire(import.meta.url).resolve("@huggingface/jinja"), "../../package.json");
    return (JSON.parse(readFileSync(manifest, "utf8")) as { version: string }).version;
  } catch {
    throw unavailable("@huggingface/jinja is missing");
  }
}
