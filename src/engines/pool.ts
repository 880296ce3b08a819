import type { LoadedModel } from "../model/loaded-model.ts";
import type { Task } from "./adapter.ts";
import { runCommand } from "./command.ts";
import type { Answers, EngineCase, EngineResult, EngineRun } from "./engine.ts";
import { Host } from "./host.ts";
import { runHuggingfaceJinja } from "./huggingface-jinja.ts";
import type { Program } from "./line-process.ts";
import { runModule } from "./module.ts";
import { runPythonJinja, runTransformers } from "./python.ts";
import { runLlamaServer } from "./servers/llama-server.ts";
import { runOllama } from "./servers/ollama.ts";
import { runSglang } from "./servers/sglang.ts";
import { runVllm } from "./servers/vllm.ts";
import type { EngineSettings } from "./settings.ts";

/** Runs cases on engines. A process starts at its first use, serves every model, and lives until `close`. */
export class EnginePool {
  readonly #hosts = new Map<string, Host>();

  /** Throws a `ChatgateError` if the engine is missing or cannot be reached. */
  async run(settings: EngineSettings, model: LoadedModel, cases: readonly EngineCase[]): Promise<EngineRun> {
    const { results, ...about } = await answer(settings, { model, cases, hostFor: (program) => this.#host(program) });
    const byName = new Map(cases.map(({ name }, index) => [name, results[index] as EngineResult]));
    return { name: settings.name, type: settings.type, ...about, results: byName };
  }

  async close(): Promise<void> {
    const hosts = [...this.#hosts.values()];
    this.#hosts.clear();
    await Promise.all(hosts.map((host) => host.close()));
  }

  #host(program: Program): Host {
    const key = JSON.stringify(program.command);
    const host = this.#hosts.get(key) ?? new Host(program);
    this.#hosts.set(key, host);
    return host;
  }
}

function answer(settings: EngineSettings, task: Omit<Task<never>, "settings">): Promise<Answers> {
  switch (settings.type) {
    case "huggingface-jinja":
      return runHuggingfaceJinja({ ...task, settings });
    case "transformers":
      return runTransformers({ ...task, settings });
    case "jinja2":
    case "minijinja":
      return runPythonJinja({ ...task, settings });
    case "llama-server":
      return runLlamaServer({ ...task, settings });
    case "vllm":
      return runVllm({ ...task, settings });
    case "sglang":
      return runSglang({ ...task, settings });
    case "ollama":
      return runOllama({ ...task, settings });
    case "module":
      return runModule({ ...task, settings });
    case "command":
      return runCommand({ ...task, settings });
  }
}
