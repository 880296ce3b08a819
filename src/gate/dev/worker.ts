// The checking thread. It keeps the main one free for keystrokes.
import { stringifyJson } from "../../chat/json.ts";
import { withoutCache } from "../../model/cache.ts";
import { answerEach } from "../../model/thread.ts";
import { failureText } from "../failure.ts";
import { changesOf, findingsOf, repairsOf } from "./checks.ts";
import { openWorkbench, type Workbench, type WorkbenchOptions } from "./workbench.ts";

const TASKS = { findings: findingsOf, changes: changesOf, repairs: repairsOf };

export interface Job {
  readonly task: keyof typeof TASKS;
  readonly source: string;
  readonly options: WorkbenchOptions;
  /** Goes up when the fleet's cases change. */
  readonly revision: number;
  readonly text: string;
  /** The template when the command started. */
  readonly original: string;
}

/** JSON, since a copy between threads would turn the float 1.0 into an object. */
export type JobResult = { readonly json: string } | { readonly error: string };

let opened: { readonly revision: number; readonly bench: Workbench } | undefined;

async function resultOf({ task, source, options, revision, text, original }: Job): Promise<JobResult> {
  try {
    if (opened?.revision !== revision) opened = { revision, bench: await openWorkbench(source, options) };
    return { json: stringifyJson(await TASKS[task](opened.bench, text, original)) };
  } catch (error) {
    return { error: failureText(error) };
  }
}

// No draft is asked about twice, so none is worth a place in the cache.
answerEach(async (job: Job) => [await withoutCache(() => resultOf(job))]);
