import type { Subject } from "../probe/subject.ts";
import type { Progress } from "./options.ts";
import { availableParallelism } from "node:os";

/** A loaded vocabulary can take half a gigabyte. */
const MAX_TOKENIZERS = 3;

export interface Job<Opened, Result> {
  readonly name: string;
  open(): Promise<Opened>;
  run(opened: Opened): Promise<Result>;
}

/**
 * Runs the jobs so that each distinct tokenizer is loaded once and then let go. Results keep the jobs' order, and
 * `failed` stands in for a job that throws, so that one model cannot hide the others' results. Of the models
 * with no tokenizer, `bareAtOnce` run side by side.
 */
export async function runByTokenizer<Opened extends { readonly subject: Subject }, Result>(
  jobs: readonly Job<Opened, Result>[],
  failed: (name: string, error: unknown) => Result,
  progress?: Progress,
  bareAtOnce = 1,
): Promise<Result[]> {
  const results: Result[] = [];
  let done = 0;
  const finish = (index: number, label: string, result: Result): void => {
    results[index] = result;
    progress?.({ label, done: ++done, total: jobs.length, unit: "models" });
  };

  const groups = new Map<string | undefined, { index: number; job: Job<Opened, Result>; opened: Opened }[]>();
  for (const [index, job] of jobs.entries()) {
    try {
      const opened = await job.open();
      const { tokenizer } = opened.subject.model;
      const key = tokenizer?.key;
      // Another core can index it while the other models are opened. The job itself meets any failure again.
      if (!groups.has(key) && groups.size < MAX_TOKENIZERS) tokenizer?.vocabulary().catch(() => undefined);
      groups.set(key, [...(groups.get(key) ?? []), { index, job, opened }]);
    } catch (error) {
      finish(index, job.name, failed(job.name, error));
    }
  }

  const bare = (groups.get(undefined) ?? []).splice(0).map((each) => [each]);
  const tokenized = [...groups.values()].filter((group) => group.length > 0);
  groups.clear();
  const work = async (queue: typeof tokenized): Promise<void> => {
    for (let group = queue.shift(); group; group = queue.shift()) {
      const tokenizer = group[0]?.opened.subject.model.tokenizer;
      // Taken off the list, a finished model's compiled templates can be collected.
      for (let next = group.shift(); next; next = group.shift()) {
        const { index, job, opened } = next;
        finish(index, job.name, await job.run(opened).catch((error: unknown) => failed(job.name, error)));
      }
      await tokenizer?.release();
    }
  };
  await Promise.all([
    ...Array.from({ length: Math.min(availableParallelism() + 1, MAX_TOKENIZERS) }, () => work(tokenized)),
    ...Array.from({ length: bareAtOnce }, () => work(bare)),
  ]);
  return results;
}
