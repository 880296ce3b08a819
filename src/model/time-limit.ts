import { runInNewContext } from "node:vm";

/** A sound pattern needs microseconds. */
const TIME_LIMIT_MS = 2000;

/**
 * For work with patterns from a model's files, which may backtrack without end. Once `work` has run out of time, this
 * gives `nothing` and does not call it again.
 */
export function timeLimited<Given, Result>(work: (given: Given) => Result, nothing: Result): (given: Given) => Result {
  let stalled = false;
  return (given) => {
    if (stalled) return nothing;
    try {
      return runInNewContext("run()", { run: () => work(given) }, { timeout: TIME_LIMIT_MS }) as Result;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      stalled = true;
      return nothing;
    }
  };
}
