// The checking thread. It keeps the main one free for keystrokes.
import { withoutCache } from "../../model/cache.ts";
import { answerEach } from "../../model/thread.ts";
import { failureText } from "../failure.ts";
import { changesOf, findingsOf, repairsOf, type Question } from "./checks.ts";
import { packed } from "./protocol.ts";
import { openWorkbench, type Workbench, type WorkbenchOptions } from "./workbench.ts";
import { constants, setPriority } from "node:os";

// Keystrokes come first. Elsewhere than on Linux this would hold for the whole process.
if (process.platform === "linux") setPriority(constants.priority.PRIORITY_LOW);

const TASKS = { findings: findingsOf, changes: changesOf, repairs: repairsOf };

export interface Job extends Question {
  readonly task: keyof typeof TASKS;
  readonly source: string;
  readonly options: WorkbenchOptions;
  /** Goes up when the fleet's cases change. */
  readonly revision: number;
}

export type JobResult = { readonly json: string } | { readonly error: string };

let opened: { readonly revision: number; readonly bench: Workbench } | undefined;

async function resultOf({ task, source, options, revision, ...question }: Job): Promise<JobResult> {
  try {
    if (opened?.revision !== revision) opened = { revision, bench: await openWorkbench(source, options) };
    return packed(await TASKS[task](opened.bench, question));
  } catch (error) {
    return { error: failureText(error) };
  }
}

// No draft is asked about twice, so none is worth a place in the cache.
answerEach(async (job: Job) => [await withoutCache(() => resultOf(job))]);
