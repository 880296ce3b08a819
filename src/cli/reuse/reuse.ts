import { parseJson, stringifyJson } from "../../chat/json.ts";
import type { Report } from "../../gate/report.ts";
import { cacheEntry, type CacheEntry } from "../../model/cache.ts";
import { answerTo } from "./reads.ts";
import { Recording, type Inputs } from "./recording.ts";

/** For one command line: room for a few fleets or branches that take turns. */
const RUNS_KEPT = 8;

/**
 * The report of an earlier run with the same `request`, if every file, listing and variable that it read is still
 * the same. Otherwise that of `run`. A run that started someone else's program or reached a server is never reused.
 */
export async function reusedReport(request: object, run: () => Promise<Report>): Promise<Report> {
  const key = JSON.stringify([request, timeZone()]);
  const runs = cacheEntry<Inputs[]>("runs", [key]);
  if (!runs) return run();
  const reportOf = (inputs: Inputs): CacheEntry<string> | undefined =>
    cacheEntry("reports", [key, JSON.stringify(inputs)]);

  const earlier = runs.read() ?? [];
  const unchanged = earlier.find(holdsToday());
  const known = unchanged && reportOf(unchanged)?.read();
  if (known !== undefined) return parseJson(known) as unknown as Report;

  const recording = new Recording();
  const report = await (await import("./watch.ts")).watched(run, recording);
  const json = stringifyJson(report);
  for (const text of [key, json]) recording.searchForDirectory(text);
  const inputs = recording.inputs();
  if (inputs && report.models.every(({ error }) => error === undefined)) {
    await reportOf(inputs)?.write(json);
    await runs.write([inputs, ...earlier.filter((each) => each !== unchanged)].slice(0, RUNS_KEPT));
  }
  return report;
}

/** Stops at the first difference, and so reads nothing that the run itself would not. */
function holdsToday(): (inputs: Inputs) => boolean {
  const answers = new Map<string, string>();
  return ({ reads, directory = process.cwd() }) =>
    directory === process.cwd() &&
    reads.every(({ answer, ...question }) => {
      const key = JSON.stringify(question);
      if (!answers.has(key)) answers.set(key, answerTo(question));
      return answers.get(key) === answer;
    });
}

/** V8 reads it past `process.env`. */
function timeZone(): unknown[] {
  return [process.env["TZ"], ...[0, 6].map((month) => new Date(2026, month).getTimezoneOffset())];
}
