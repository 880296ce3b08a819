import { parseJson, stringifyJson } from "../chat/json.ts";
import type { Analysis, AnalysisOptions } from "../checks/offline.ts";
import { Thread } from "../model/thread.ts";
import type { Subject } from "../probe/subject.ts";
import { serverOf } from "../servers/served-model.ts";
import { analyseHere } from "./check/cached-checks.ts";
import { availableParallelism } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";

/** A thread must load and optimize all the checks again, which costs about as much as this many templates. */
const JOBS_PER_THREAD = 48;
/** Each takes some 100 MiB. */
const MAX_THREADS = 3;
/** A thread has its next job at hand while this one is busy with its own. */
const QUEUED = 2;

/** Shares the analyses of many templates between this thread and the other cores. */
export class AnalysisThreads {
  readonly #threads: readonly Thread<string, string>[];

  constructor(jobs: number) {
    const length = Math.min(availableParallelism() - 1, MAX_THREADS, Math.floor(jobs / JOBS_PER_THREAD));
    this.#threads = Array.from({ length }, () => new Thread("gate/analysis-worker"));
  }

  /** How many analyses to ask for at once. */
  get room(): number {
    return 1 + QUEUED * this.#threads.length;
  }

  readonly analyse = async (subject: Subject, options: AnalysisOptions): Promise<Analysis> => {
    // Lets the threads' answers in.
    await nextTurn();
    const { model } = subject;
    // Only plain data can be sent, which a tokenizer and a server are not.
    const thread = !model.tokenizer && !serverOf(model) && this.#threads.find(({ pending }) => pending < QUEUED);
    if (!thread) return analyseHere(subject, options);
    return parseJson(
      await thread.ask(stringifyJson([{ ...subject, model: model.files }, options])),
    ) as unknown as Analysis;
  };

  async close(): Promise<void> {
    await Promise.all(this.#threads.map((thread) => thread.close()));
  }
}
