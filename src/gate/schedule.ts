import { availableParallelism } from "node:os";
import type { LoadedModel } from "../model/loaded-model.ts";
import type { Progress } from "./options.ts";

/** A loaded vocabulary can take half a gigabyte. */
const MAX_TOKENIZERS = 3;

export interface Job<Result> {
  readonly name: string;
  readonly model?: LoadedModel | undefined;
  run(): Promise<Result>;
}

/** Runs the jobs so that each distinct tokenizer is loaded once and then let go. Results keep the jobs' order. */
export async function runByTokenizer<Result>(jobs: readonly Job<Result>[], progress?: Progress): Promise<Result[]> {
  const groups = new Map<string | undefined, [number, Job<Result>][]>();
  for (const [index, job] of jobs.entries()) {
    const key = job.model?.tokenizer?.key;
    groups.set(key, [...(groups.get(key) ?? []), [index, job]]);
  }

  const results: Result[] = [];
  let done = 0;
  const queue = groups.values();
  const work = async (): Promise<void> => {
    for (const group of queue) {
      try {
        for (const [index, job] of group) {
          results[index] = await job.run();
          progress?.({ label: job.name, done: ++done, total: jobs.length, unit: "models" });
        }
      } finally {
        for (const [, job] of group) await job.model?.tokenizer?.release();
      }
    }
  };
  const lanes = Array.from({ length: Math.min(availableParallelism() + 1, MAX_TOKENIZERS) }, work);
  // Every lane ends before an error is passed on, so that none writes after its command has failed.
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
  return results;
}
