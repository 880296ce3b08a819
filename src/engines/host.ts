import { createRequire } from "node:module";
import { stringifyJson } from "../chat/json.ts";
import type { JsonObject } from "../jinja/json.ts";
import { crashed, resultOf } from "./answer.ts";
import type { Answers, EngineResult } from "./engine.ts";
import { ENGINE_LIMITS, shortened } from "./limits.ts";
import { LineProcess, type Program } from "./line-process.ts";

/** One model's cases. A host answers `{open}` with `{version}` or `{error}`, and then each case with its result. */
export interface Batch {
  readonly open: JsonObject;
  readonly cases: readonly JsonObject[];
  readonly secondsPerCase: number;
  /** Words the error for an engine that does not open. */
  readonly unavailable: (cause: string) => Error;
}

/** One of our own scripts, which runs someone else's engine apart from us. It is restarted if it crashes. */
export class Host {
  readonly #program: Program;
  #process: LineProcess | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(program: Program) {
    this.#program = program;
  }

  run(batch: Batch): Promise<Answers> {
    const answers = this.#queue.then(() => this.#answer(batch));
    this.#queue = answers.catch(() => undefined);
    return answers;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#process?.stop();
    await this.#queue;
  }

  async #answer(batch: Batch): Promise<Answers> {
    const results: EngineResult[] = [];
    for (let crashes = 1; ; crashes++) {
      if (this.#closed) throw batch.unavailable("the run has ended");
      const child = this.#process?.running ? this.#process : (this.#process = new LineProcess(this.#program));
      const remaining = batch.cases.slice(results.length);
      child.send([{ open: batch.open }, ...remaining].map((line) => stringifyJson(line)));
      const version = await opened(child, batch);
      while (results.length < batch.cases.length) {
        const result = resultOf(await child.next(batch.secondsPerCase));
        results.push(result);
        if (result.status !== "crashed") continue;
        child.stop();
        const untried = batch.cases.slice(results.length);
        if (crashes === ENGINE_LIMITS.crashes) results.push(...untried.map(() => crashed(result.message)));
        break;
      }
      if (results.length === batch.cases.length) return { version, results };
    }
  }
}

async function opened(child: LineProcess, { secondsPerCase, unavailable }: Batch): Promise<string> {
  const line = await child.next(Math.max(ENGINE_LIMITS.startSeconds, secondsPerCase));
  const version = "text" in line ? /^\{"version": ?(".*")\}$/.exec(line.text)?.[1] : undefined;
  if (version !== undefined) return shortened(JSON.parse(version) as string);
  child.stop();
  const result = resultOf(line);
  throw unavailable(result.status === "rendered" ? "it answered out of turn" : result.message);
}

export function nodeHost(script: string, mebibytes: number): readonly string[] {
  return [process.execPath, `--max-old-space-size=${mebibytes}`, nodeHostScript(script)];
}

export function nodeHostScript(script: string): string {
  return createRequire(import.meta.url).resolve(`#dist/engines/hosts/${script}.js`);
}

/** As `render --now` takes it. It has no zone, so every engine prints the same fields. */
export function localTime(now: Date): string {
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}
